#include "engines/molecular/gpu/device_field.hpp"

namespace druse::molecular {

DeviceField::DeviceField(gpu::DevicePtr device, int atoms, std::span<const VirtualSite> sites)
    : positions(device, atoms),
      forces(device, atoms),
      device_(std::move(device)),
      sites_(gpu::Buffer<VirtualSite>::holding(device_, sites)),
      sums_(device_, std::size_t{3} * atoms),
      tally_(device_, gpu::Sums::tally_size) {
  sums_.clear();
}

void DeviceField::place_sites() const {
  launch(*device_, gpu::MoveSites{sites_.data(), positions.data(), {}}, sites_.size());
}

void DeviceField::evaluate(const Mat3& box, const Points* host_forces, Tally* tally) {
  const gpu::Sums sums{sums_.data(), tally != nullptr ? tally_.data() : nullptr};
  if (tally != nullptr) tally_.clear();
  if (pairs) pairs->add_forces(box, positions.data(), sums);
  if (bonded) bonded->add_forces(box, positions.data(), sums);
  if (mesh) mesh->add_forces(box, positions.data(), sums);
  launch(*device_, gpu::MoveSites{sites_.data(), positions.data(), sums}, sites_.size());
  if (host_forces != nullptr) forces.upload(*host_forces);
  launch(*device_, gpu::TakeForces{sums_.data(), host_forces != nullptr ? forces.data() : nullptr, forces.data()},
         forces.size());
  if (tally == nullptr) return;
  for (int i = 0; const gpu::Fixed sum : tally_.downloaded()) {
    (i < term_count ? tally->energies.values[i] : tally->virial(i - term_count)) +=
        static_cast<double>(static_cast<long long>(sum)) / gpu::fixed_unit;
    ++i;
  }
}

}  // namespace druse::molecular
