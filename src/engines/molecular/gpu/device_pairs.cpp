#include "engines/molecular/gpu/device_parts.hpp"

namespace druse::molecular {
namespace {

constexpr int most_shifts = 256;
constexpr int lanes_to_fill_a_card = 200'000;

}  // namespace

DevicePairs::DevicePairs(gpu::DevicePtr device, const Topology& topology, const PairConstants& constants,
                         const Exclusions& exclusions)
    : device_(std::move(device)),
      constants_(constants),
      grid_(gpu::cluster_size_for(device_->description().width)),
      rows_((topology.atoms - 1) / grid_.size + 1),
      kind_count_(static_cast<int>(topology.lennard_jones.size())),
      ranks_(topology.of_each_atom<int>(&Atom::kind)),
      charges_(gpu::Buffer<float>::holding(device_, topology.of_each_atom<float>(&Atom::charge))),
      kinds_(gpu::Buffer<int>::holding(device_, ranks_)),
      exclusions_(gpu::Buffer<int>::holding(device_, exclusions.others())),
      exclusion_starts_(gpu::Buffer<std::size_t>::holding(device_, exclusions.starts())),
      atoms_(device_, std::size_t{1} * rows_ * grid_.size),
      cluster_kinds_(device_, atoms_.size()),
      turns_(device_, topology.atoms),
      clusters_(device_, atoms_.size()),
      shifts_(device_, most_shifts) {
  std::vector<int> spans(topology.atoms);
  for (int atom = 0; atom < topology.atoms; ++atom) {
    for (const int other : exclusions.of(atom)) spans[atom] = std::max(spans[atom], std::abs(other - atom));
  }
  spans_ = gpu::Buffer<int>::holding(device_, spans);
  std::vector<gpu::PairCoefficients> coefficients;
  for (const auto& row : topology.lennard_jones) {
    for (const auto [c6, c12] : row) coefficients.push_back({static_cast<float>(6 * c6), static_cast<float>(12 * c12)});
  }
  coefficients_ = gpu::Buffer<gpu::PairCoefficients>::holding(device_, coefficients);
  near_.make_room(device_, rows_, 0);
  outer_.make_room(device_, rows_, 0);
  inner_.make_room(device_, rows_, 0);
}

template <class Entry>
bool DevicePairs::OwnLists<Entry>::outgrow(const gpu::DevicePtr& device) {
  const int needed = std::ranges::max(counts.downloaded());
  if (needed <= room) return false;
  make_room(device, counts.size(), padded(needed + needed / 8, 32));
  return true;
}

gpu::Clusters DevicePairs::place(const Mat3& box, const gpu::Float4* positions) const {
  const gpu::BoxVectors vectors = columns_for_device(box);
  launch(*device_,
         gpu::PlaceClusters{vectors, atoms_.data(), turns_.data(), positions, charges_.data(), kinds_.data(),
                            clusters_.data(), cluster_kinds_.data()},
         atoms_.size());
  return {clusters_.data(), shifts_.data(), vectors};
}

bool DevicePairs::search(const Configuration& now, const gpu::Float4* positions, float reach, Team& team) {
  grid_.sort(now.positions, ranks_, now.box, reach, team);
  std::vector<ClusterGrid::Bounds> bounds(rows_);
  for (int cluster = 0; cluster < rows_; ++cluster) bounds[cluster] = grid_.bounds_of(cluster);
  std::vector<gpu::ColumnBounds> columns;
  columns.reserve(grid_.columns.size());
  for (const ClusterGrid::Column& own : grid_.columns)
    columns.push_back({float4_of(own.bounds.low), float4_of(own.bounds.high), own.source,
                       own.source + own.end - own.first, own.shift});
  atoms_.upload(grid_.atoms);
  turns_.upload(grid_.turns);
  device_->upload(shifts_.data(), grid_.shifts.data(), grid_.shifts.size() * sizeof(Point));
  const auto own_bounds = gpu::Buffer<gpu::Float4>::holding(device_, std::span(&bounds[0].low, 2 * bounds.size()));
  const auto own_columns = gpu::Buffer<gpu::ColumnBounds>::holding(device_, columns);
  const gpu::Clusters clusters = place(now.box, positions);
  for (bool fits = false; !fits; fits = !near_.outgrow(device_) && !outer_.outgrow(device_)) {
    launch(*device_,
           gpu::SearchClusters{own_columns.data(), static_cast<int>(columns.size()), own_bounds.data(), clusters, reach,
                               near_.view()},
           rows_);
    launch(*device_,
           gpu::ListPartners{clusters, static_cast<int>(ranks_.size()), atoms_.data(), spans_.data(),
                             exclusion_starts_.data(), exclusions_.data(), reach, near_.view(), outer_.view()},
           rows_);
  }
  if (inner_.room == outer_.room) return false;
  inner_.make_room(device_, rows_, outer_.room);
  return true;
}

void DevicePairs::prune_if_due(const Mat3& box, const gpu::Float4* positions) {
  const float reach = std::exchange(pruning_reach_, 0);
  if (reach > 0)
    launch(*device_, gpu::PrunePartners{place(box, positions), reach, outer_.view(), inner_.view()}, rows_);
}

void DevicePairs::add_forces(const Mat3& box, const gpu::Float4* positions, gpu::Sums sums) const {
  using enum gpu::PairForm;
  const int warps = std::clamp(lanes_to_fill_a_card / device_->description().width / rows_, 1, 4);
  const auto add = [&]<gpu::PairForm Form>() {
    launch(*device_,
           gpu::ClusterForces<Form>{constants_, place(box, positions), cluster_kinds_.data(), inner_.view(), warps,
                                    coefficients_.data(), kind_count_, sums},
           std::int64_t{rows_} * warps);
  };
  if (sums.tally != nullptr || !constants_.is_quick || constants_.modifier == Modifier::potential_switch)
    return add.template operator()<any>();
  constants_.modifier == Modifier::force_switch ? add.template operator()<force_switch>()
                                                : add.template operator()<plain>();
}

}  // namespace druse::molecular
