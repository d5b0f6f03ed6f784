#include "engines/molecular/gpu/device_field.hpp"

#include <numeric>

namespace druse::molecular {

DeviceField::DeviceField(gpu::DevicePtr device, int atoms, std::span<const VirtualSite> sites)
    : positions(device, atoms),
      forces(device, atoms),
      device_(std::move(device)),
      sites_(gpu::Buffer<VirtualSite>::holding(device_, sites)),
      slots_(device_, atoms),
      sums_(device_, std::size_t{3} * padded(atoms)),
      tally_(device_, std::size_t{2} * gpu::Sums::tally_size) {
  sums_.clear();
  std::vector<int> in_order(atoms);
  std::iota(in_order.begin(), in_order.end(), 0);
  slots_.upload(in_order);
}

void DeviceField::place_sites() const {
  launch(*device_, gpu::MoveSites{sites_.data(), positions.data(), {}}, sites_.size());
}

void DeviceField::search(const Configuration& now, float reach, Team& team) {
  if (!pairs) return;
  positions.upload(now.positions);
  if (pairs->search(now, positions.data(), reach, team)) ordinary_ = nullptr;
  slots_.upload(pairs->slots_of_atoms());
}

void DeviceField::launch_all(const Mat3& box, bool adds_to_forces, gpu::Fixed* tally) const {
  const gpu::Sums sums{sums_.data(), slots_.data(), static_cast<int>(sums_.size() / 3), tally};
  const auto branch = [&](const auto& part) {
    return [&] {
      if (part) part->add_forces(box, positions.data(), sums);
    };
  };
  // The mesh is a long chain of short kernels, so it goes first.
  device_->side_by_side({branch(mesh), branch(pairs), branch(bonded)});
  launch(*device_, gpu::MoveSites{sites_.data(), positions.data(), sums}, sites_.size());
  launch(*device_, gpu::TakeForces{sums, adds_to_forces ? forces.data() : nullptr, forces.data()}, forces.size());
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
