#include "engines/molecular/gpu/device_parts.hpp"

namespace druse::molecular {

DeviceBonded::DeviceBonded(gpu::DevicePtr device, const Topology& topology, const Restraints& restraints,
                           float coulomb_factor)
    : device_(std::move(device)) {
  static_assert(gpu::ListedTerms::batch == widest_vector);
  const ListedForces listed(topology, coulomb_factor, 1);
  std::vector<MapKnots> maps;
  for (const MapSurface& map : listed.maps())
    maps.push_back({map.size, knots_.emplace_back(gpu::Buffer<float>::holding(device_, map.knots)).data()});
  maps_ = gpu::Buffer<MapKnots>::holding(device_, maps);
  first_atom_ = listed.piece(0).first;
  for (const InteractionList& list : listed.piece(0).lists) {
    List& own = lists_.emplace_back(List{{},
                                         list.count,
                                         gpu::Buffer<int>::holding(device_, list.atoms),
                                         gpu::Buffer<float>::holding(device_, list.parameters)});
    own.job = {list.form,    list.term,     list.parameters_each, own.atoms.data(), own.parameters.data(),
               maps_.data(), coulomb_factor};
  }
  anchors_ = gpu::Buffer<gpu::DeviceAnchor>::holding(device_, restraints.anchors());
}

void DeviceBonded::add_forces(const Mat3& box, const gpu::Float4* positions, gpu::Sums sums) const {
  for (const List& list : lists_) {
    gpu::ListedTerms job = list.job;
    job.positions = positions + first_atom_;
    job.sums = sums;
    job.sums.slots += first_atom_;
    launch(*device_, job, list.count);
  }
  launch(*device_, gpu::RestrainAtoms{anchors_.data(), columns_for_device(box), positions, sums}, anchors_.size());
}

}  // namespace druse::molecular
