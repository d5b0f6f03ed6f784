#include "engines/molecular/gpu/device_update.hpp"

namespace druse::molecular {

template <class T, class Values>
T* DeviceUpdate::kept(const Values& values) {
  return reinterpret_cast<T*>(
      tables_.emplace_back(gpu::Buffer<std::byte>::holding(device_, std::as_bytes(std::span(values)))).data());
}

DeviceUpdate::DeviceUpdate(gpu::DevicePtr device, const DeviceField& field, std::span<const float> inverse_masses,
                           const Constraints& constraints)
    : device_(std::move(device)),
      field_(field),
      velocities_(device_, inverse_masses.size()),
      inverse_masses_(gpu::Buffer<float>::holding(device_, inverse_masses)),
      fault_(gpu::Buffer<gpu::Fixed>::holding(device_, std::array{gpu::no_fault})) {
  for (const WaterSet& set : constraints.waters()) {
    const auto count = std::ranges::find(set.oxygens, set.oxygens.back()) - set.oxygens.begin() + 1;
    waters_.emplace_back(gpu::SettleWaters{set.shape(), kept<int>(set.oxygens), 0, field.positions.data(),
                                           velocities_.data(), fault_.data()},
                         count);
  }
  std::vector<LincsView<gpu::Float4>> networks;
  for (Lincs network : constraints.networks())
    networks.push_back(network.view<gpu::Float4>([&]<class T>(T*& to, const auto& values) { to = kept<T>(values); }));
  networks_ = gpu::Buffer<LincsView<gpu::Float4>>::holding(device_, networks);
}

void DeviceUpdate::upload(const Configuration& now) const {
  field_.positions.upload(now.positions);
  velocities_.upload(now.velocities);
}

std::optional<DeviceUpdate::Fault> DeviceUpdate::download(Configuration& now) {
  field_.positions.download(now.positions);
  velocities_.download(now.velocities);
  const gpu::Fixed fault = fault_.downloaded()[0];
  const int steps = std::exchange(steps_, 0);
  if (fault == gpu::no_fault) return std::nullopt;
  return Fault{static_cast<int>(fault & 0xffffffffU), steps - static_cast<int>(fault >> 32U)};
}

void DeviceUpdate::kick(float time) {
  ++steps_;
  launch(*device_,
         gpu::KickAtoms{time, inverse_masses_.data(), field_.forces.data(), velocities_.data(), fault_.data()},
         velocities_.size());
}

void DeviceUpdate::drift(float time, float fastest) const {
  for (auto [job, count] : waters_) {
    job.time = time;
    launch(*device_, job, count);
  }
  launch(*device_, gpu::SolveLincs{networks_.data(), time, field_.positions.data(), velocities_.data(), fault_.data()},
         networks_.size());
  launch(*device_,
         gpu::DriftAtoms{time, fastest, velocities_.data(), field_.positions.data(), static_cast<gpu::Fixed>(steps_),
                         fault_.data()},
         velocities_.size());
}

}  // namespace druse::molecular
