#include "waves/gpu/device_transform.hpp"

#include "base/error.hpp"
#include "waves/line_plan.hpp"

namespace druse::gpu {
namespace {

constexpr double most_trip_bytes = 5e8;
constexpr int widest_group = 16;

}  // namespace

template <class T>
DeviceTransform<T>::DeviceTransform(DevicePtr device, const PlaneWaves& waves, const IntVec3& size)
    : device_(std::move(device)), waves_(waves), size_(size) {
  check_grid(waves, size);
  const auto& [least, most] = waves.bounds();
  depth_ = most.z() - least.z() + 1;
  std::vector<int> points;  // by column and x
  std::vector<int> columns(std::size_t{1} * depth_ * size.y(), -1);
  std::vector<int> planes(size.z(), -1);
  const auto add = [&](const IntVec3& miller, int point) {
    const IntVec3 place = (miller + size).binaryExpr(size, std::modulus<>());
    planes[place.z()] = miller.z() - least.z();
    int& column = columns[planes[place.z()] * size.y() + place.y()];
    if (column < 0) column = columns_++;
    points.resize(std::size_t{1} * columns_ * size.x(), -1);
    points[column * size.x() + place.x()] = point;
  };
  for (int wave = 0; wave < waves.size(); ++wave) {
    add(waves.millers[wave], wave);
    if (waves.multiplicity(wave) == 2) add(waves.opposite(waves.millers[wave]), waves.size() + wave);
  }
  // The sphere goes to [column][x], and that to [x][y][plane].
  lines_ = {lines_of(size.x(), points), lines_of(size.y(), columns), lines_of(size.z(), planes)};
  auto& [x, y, z] = lines_;
  std::tie(x.minors, x.narrow_step, x.wide_major, x.wide_step) = std::tuple(1, 1, size.x(), 1);
  std::tie(y.minors, y.narrow_step, y.narrow_minor) = std::tuple(size.x(), size.x(), 1);
  std::tie(y.wide_major, y.wide_minor, y.wide_step) = std::tuple(1, size.y() * depth_, depth_);
  std::tie(z.minors, z.narrow_step, z.narrow_minor) = std::tuple(size.x() * size.y(), 1, depth_);
}

template <class T>
TransformLines<T> DeviceTransform<T>::lines_of(int length, const std::vector<int>& table) {
  const auto kept = [&](const std::vector<int>& values) {
    return tables_.emplace_back(Buffer<int>::holding(device_, values)).data();
  };
  const LinePlan<T> plan(length);
  Lines lines{.length = length, .table = kept(table), .lanes_in_a_group = widest_group};
  const auto bytes = [&] { return length * lines.lanes_in_a_group * static_cast<int>(sizeof(Pair<T>)); };
  while (bytes() > PerBlock::most_shared_bytes) lines.lanes_in_a_group /= 2;
  lines.shared_bytes = bytes();
  if (lines.shared_bytes == 0 || plan.passes.size() > Lines::most_passes)
    fail("a grid of {} points along one axis is too long for a GPU; use --device cpu", length);
  for (const auto& pass : plan.passes) {
    const T* twiddles =
        pass.twiddles.empty() ? nullptr : twiddles_.emplace_back(Buffer<T>::holding(device_, pass.twiddles)).data();
    lines.passes[lines.pass_count++] = {radices[pass.radix_index], pass.butterflies, kept(pass.slots), twiddles};
  }
  lines.outputs = kept(plan.outputs);
  return lines;
}

template <class T>
void DeviceTransform<T>::run(int axis, LineStep step, int lanes, Pair<T>* narrow, Pair<T>* wide, const T* potential,
                             T* density) const {
  Lines job = lines_[axis];
  std::tie(job.step, job.lanes, job.narrow, job.wide, job.potential, job.density) =
      std::tie(step, lanes, narrow, wide, potential, density);
  const std::int64_t lines = std::array{columns_, depth_ * size_.x(), size_.x() * size_.y()}[axis];
  launch(*device_, job, lines * (density != nullptr ? 1 : (lanes + job.lanes_in_a_group - 1) / job.lanes_in_a_group));
}

template <class T>
void DeviceTransform<T>::make_trips(const DeviceBlock<T>& psi, int end, const FillSphere<T>& fill,
                                    const EmptySphere<T>* empty, const T* potential, T* density) const {
  using enum LineStep;
  const int in_a_lane = waves_.is_real ? 2 : 1;
  const std::size_t plane_points = std::size_t{1} * size_.x() * size_.y() * depth_;
  const int affordable =
      padded(static_cast<int>(most_trip_bytes / static_cast<double>(plane_points * sizeof(Pair<T>))) + 1, widest_group);
  const int most_lanes = std::min(affordable, (end + in_a_lane - 1) / in_a_lane);
  const Buffer<Pair<T>> points(device_, std::size_t{1} * in_a_lane * psi.rows() * most_lanes);
  const Buffer<Pair<T>> columns(device_, std::size_t{1} * columns_ * size_.x() * most_lanes);
  const Buffer<Pair<T>> planes(device_, plane_points * most_lanes);
  for (int band = 0; band < end; band += in_a_lane * most_lanes) {
    const int lanes = std::min(most_lanes, (end - band + in_a_lane - 1) / in_a_lane);
    const Sphere<T> sphere{points.data(), psi.rows(), lanes, band, end, waves_.is_real, waves_.starts_at_origin()};
    launch(*device_, FillSphere<T>{sphere, fill.psi, fill.amplitudes}, std::int64_t{psi.rows()} * lanes);
    run(0, forward, lanes, points.data(), columns.data());
    run(1, forward, lanes, columns.data(), planes.data());
    run(2, empty != nullptr ? through_potential : to_density, lanes, planes.data(), nullptr, potential, density);
    if (empty == nullptr) continue;
    run(1, backward, lanes, columns.data(), planes.data());
    run(0, backward, lanes, points.data(), columns.data());
    launch(*device_, EmptySphere<T>{sphere, empty->psi, empty->kinetic, empty->result},
           std::int64_t{psi.rows()} * lanes);
  }
}

template <class T>
void DeviceTransform<T>::apply_potential(const DeviceBlock<T>& psi, const T* potential, const T* kinetic,
                                         const DeviceBlock<T>& result) const {
  const EmptySphere<T> empty{{}, psi.to_read(), kinetic, result.to_write()};
  if (psi.bands() < psi.stride()) result.values.clear();
  make_trips(psi, psi.bands(), {{}, psi.to_read(), nullptr}, &empty, potential, nullptr);
}

template <class T>
void DeviceTransform<T>::add_density(const DeviceBlock<T>& psi, const T* amplitudes, int end, T* density) const {
  make_trips(psi, end, {{}, psi.to_read(), amplitudes}, nullptr, nullptr, density);
}

template class DeviceTransform<float>;
template class DeviceTransform<double>;

}  // namespace druse::gpu
