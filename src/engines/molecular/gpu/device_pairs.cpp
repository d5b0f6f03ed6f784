#include "base/error.hpp"
#include "engines/molecular/gpu/device_parts.hpp"

namespace druse::molecular {

DevicePairs::DevicePairs(gpu::DevicePtr device, const Topology& topology, const PairConstants& constants,
                         const Exclusions& exclusions)
    : device_(std::move(device)),
      constants_(constants),
      kinds_(topology.of_each_atom<int>(&Atom::kind)),
      spans_(topology.atoms),
      kind_count_(static_cast<int>(topology.lennard_jones.size())),
      charges_(gpu::Buffer<float>::holding(device_, topology.of_each_atom<float>(&Atom::charge))),
      exclusion_starts_(gpu::Buffer<std::size_t>::holding(device_, exclusions.starts())),
      exclusions_(gpu::Buffer<int>::holding(device_, exclusions.others())),
      grid_(gpu::cluster_size_for(device_->description().width)) {
  for (int atom = 0; atom < topology.atoms; ++atom) {
    for (const int other : exclusions.of(atom)) spans_[atom] = std::max(spans_[atom], std::abs(other - atom));
  }
  std::vector<float> coefficients;
  for (const auto& row : topology.lennard_jones) {
    for (const auto [c6, c12] : row)
      coefficients.insert(coefficients.end(), {static_cast<float>(6 * c6), static_cast<float>(12 * c12)});
  }
  coefficients_ = gpu::Buffer<float>::holding(device_, coefficients);
}

void DevicePairs::place(const gpu::BoxVectors& box, const gpu::Float4* positions) const {
  launch(*device_, gpu::PlaceClusters{box, slots_.data(), positions, charges_.data(), clusters_.data()}, slots_.size());
}

void DevicePairs::search(const Configuration& now, const gpu::Float4* positions, float reach, Team& team) {
  grid_.sort(now.positions, kinds_, now.box, reach, team);
  const int rows = grid_.real_clusters;
  std::vector<gpu::Slot> slots(std::size_t{1} * rows * grid_.size);
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    const int atom = grid_.atoms[slot];
    slots[slot] = {slot < kinds_.size() ? atom : ~atom, kinds_[atom], spans_[atom]};
    for (int axis = 2; axis >= 0; --axis) {
      const float turns = grid_.turns[atom][axis];
      if (std::abs(turns) > 500) fail("atom {} is over 500 boxes away, which is too far for a GPU", atom + 1);
      slots[slot].turns = 1024 * slots[slot].turns + static_cast<int>(turns) + 512;
    }
  }
  std::vector<ClusterGrid::Bounds> bounds(rows);
  for (int cluster = 0; cluster < rows; ++cluster) bounds[cluster] = grid_.bounds_of(cluster);
  std::vector<gpu::ColumnBounds> columns;
  columns.reserve(grid_.columns.size());
  for (const ClusterGrid::Column& own : grid_.columns)
    columns.push_back({float4_of(own.bounds.low), float4_of(own.bounds.high), own.source,
                       own.source + own.end - own.first, own.shift});
  slots_ = gpu::Buffer<gpu::Slot>::holding(device_, slots);
  shifts_ = gpu::Buffer<gpu::Float4>::holding(device_, grid_.shifts);
  clusters_ = {device_, slots.size()};
  const auto own_bounds = gpu::Buffer<gpu::Float4>::holding(device_, std::span(&bounds[0].low, 2 * bounds.size()));
  const auto own_columns = gpu::Buffer<gpu::ColumnBounds>::holding(device_, columns);
  const gpu::BoxVectors box = columns_for_device(now.box);
  for (int needed = room_;; room_ = needed + needed / 4) {
    for (List* list : {&outer_, &inner_})
      *list = {{device_, std::size_t{1} * rows * room_}, {device_, std::size_t{1} * rows}};
    launch(*device_,
           gpu::SearchClusters{own_columns.data(), static_cast<int>(columns.size()), own_bounds.data(), shifts_.data(),
                               box, reach, partners_in(outer_)},
           rows);
    needed = std::ranges::max(outer_.counts.downloaded());
    if (needed <= room_) break;
  }
  place(box, positions);
  launch(*device_,
         gpu::PruneClusters{clusters_.data(), shifts_.data(), box, reach, partners_in(outer_), partners_in(outer_)},
         rows);
}

void DevicePairs::prune_if_due(const Mat3& box, const gpu::Float4* positions) {
  const float reach = std::exchange(pruning_reach_, 0);
  if (reach == 0) return;
  const gpu::BoxVectors vectors = columns_for_device(box);
  place(vectors, positions);
  launch(*device_,
         gpu::PruneClusters{clusters_.data(), shifts_.data(), vectors, reach, partners_in(outer_), partners_in(inner_)},
         grid_.real_clusters);
}

void DevicePairs::add_forces(const Mat3& box, const gpu::Float4* positions, gpu::Sums sums) const {
  const gpu::BoxVectors vectors = columns_for_device(box);
  const int rows = grid_.real_clusters;
  place(vectors, positions);
  const auto add = [&]<bool IsGeneral>(std::bool_constant<IsGeneral> /*variant*/) {
    launch(*device_,
           gpu::ClusterForces<IsGeneral>{constants_, clusters_.data(), slots_.data(), shifts_.data(), vectors,
                                         partners_in(inner_), coefficients_.data(), kind_count_,
                                         exclusion_starts_.data(), exclusions_.data(), sums},
           rows);
  };
  sums.tally != nullptr || !constants_.is_quick ? add(std::true_type()) : add(std::false_type());
}

}  // namespace druse::molecular
