#include "engines/molecular/gpu/device_field.hpp"

namespace druse::molecular {

DeviceField::DeviceField(gpu::DevicePtr device, int atoms, std::span<const VirtualSite> sites)
    : positions(device, atoms),
      forces(device, atoms),
      device_(std::move(device)),
      sites_(gpu::Buffer<VirtualSite>::holding(device_, sites)),
      sums_(device_, std::size_t{3} * atoms),
      tally_(device_, std::size_t{2} * gpu::Sums::tally_size) {
  sums_.clear();
}

void DeviceField::place_sites() const {
  launch(*device_, gpu::MoveSites{sites_.data(), positions.data(), {}}, sites_.size());
}

void DeviceField::search(const Configuration& now, float reach, Team& team) {
  if (!pairs) return;
  ordinary_ = nullptr;
  positions.upload(now.positions);
  pairs->search(now, positions.data(), reach, team);
}

void DeviceField::launch_all(const Mat3& box, bool adds_to_forces, gpu::Fixed* tally) const {
  const gpu::Sums sums{sums_.data(), tally};
  if (pairs) pairs->add_forces(box, positions.data(), sums);
  if (bonded) bonded->add_forces(box, positions.data(), sums);
  if (mesh) mesh->add_forces(box, positions.data(), sums);
  launch(*device_, gpu::MoveSites{sites_.data(), positions.data(), sums}, sites_.size());
  launch(*device_, gpu::TakeForces{sums_.data(), adds_to_forces ? forces.data() : nullptr, forces.data()},
         forces.size());
}

void DeviceField::evaluate(const Mat3& box, const Points* host_forces, Tally* tally) {
  if (pairs) pairs->prune_if_due(box, positions.data());
  if (host_forces == nullptr && tally == nullptr) {
    if (!ordinary_ || box != recorded_box_) {
      recorded_box_ = box;
      ordinary_ = device_->record([this] { launch_all(recorded_box_, false, nullptr); });
    }
    return ordinary_();
  }
  if (tally != nullptr) tally_.clear();
  if (host_forces != nullptr) forces.upload(*host_forces);
  launch_all(box, host_forces != nullptr, tally != nullptr ? tally_.data() : nullptr);
  if (tally == nullptr) return;
  const std::vector<gpu::Fixed> sums = tally_.downloaded();
  const auto value = [&](int i) { return static_cast<double>(static_cast<long long>(sums[i])) / gpu::fixed_unit; };
  for (int i = 0; i < gpu::Sums::tally_size; ++i) {
    (i < term_count ? tally->energies.values[i] : tally->virial(i - term_count)) +=
        value(i) + gpu::Sums::coarse_unit * value(gpu::Sums::tally_size + i);
  }
}

}  // namespace druse::molecular
