#include "gpu/warp_probe.hpp"

#include "base/random.hpp"

namespace druse::gpu {
namespace {

WarpProbe::Result plain_result(std::span<const double> values, int lane, int source) {
  const int width = static_cast<int>(values.size());
  WarpProbe::Result result{values[source], values[width - 1 - lane], 0, values[0]};
  result.is_source_positive = values[source] > 0 ? 1 : 0;
  for (int other = 0; other < width; ++other) {
    result.sum += values[other];
    result.largest = std::max(result.largest, values[other]);
    if (other / 8 == lane / 8) result.sum_of_eight += values[other];
    if (other % 8 == lane % 8) result.sum_across_eights += values[other];
    if (values[other] > 0) ++result.positives;
    if (values[other] > 0 && other < lane) ++result.positives_before;
  }
  return result;
}

auto fields_of(const WarpProbe::Result& r) {
  return std::tie(r.shuffled, r.mirrored, r.sum, r.largest, r.sum_of_eight, r.sum_across_eights, r.positives,
                  r.positives_before, r.is_source_positive);
}

}  // namespace

int count_warp_errors(const DevicePtr& device) {
  constexpr int warps = 37;
  const int width = device->description().width;
  Random random(width);
  std::vector<double> values;
  std::vector<int> sources;
  for (int i = 0; i < warps * width; ++i) {
    // Whole numbers that fill both words of a double, and add up exactly in any order.
    values.push_back(std::round(random.uniform(-1e13, 1e13)));
    sources.push_back(random.below(width));
  }
  const auto own_values = Buffer<double>::holding(device, values);
  const auto own_sources = Buffer<int>::holding(device, sources);
  const Buffer<WarpProbe::Result> results(device, values.size());
  launch(*device, WarpProbe{own_values.data(), own_sources.data(), results.data()}, warps);
  int errors = 0;
  for (int i = 0; const WarpProbe::Result& got : results.downloaded()) {
    const WarpProbe::Result wanted =
        plain_result(std::span(values).subspan(i - i % width, width), i % width, sources[i]);
    errors += fields_of(got) == fields_of(wanted) ? 0 : 1;
    ++i;
  }
  return errors;
}

}  // namespace druse::gpu
