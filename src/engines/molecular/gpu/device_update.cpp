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
      fault_(gpu::Buffer<gpu::Fixed>::holding(device_, std::array{gpu::no_fault})) {
  std::vector<std::uint8_t> is_tied(inverse_masses.size());
  std::vector<gpu::Mover> movers;
  std::vector<WaterShape> shapes;
  for (const WaterSet& set : constraints.waters()) {
    for (const int oxygen : set.oxygens) {
      if (is_tied[oxygen] == 0) movers.push_back({oxygen, static_cast<int>(shapes.size())});
      std::fill_n(&is_tied[oxygen], 3, 1);
    }
    shapes.push_back(set.shape());
  }
  std::vector<LincsView<gpu::Float4>> networks;
  std::size_t scratch_bytes = 0;
  for (Lincs network : constraints.networks()) {
    networks.push_back(network.view<gpu::Float4>([&]<class T>(T*& to, const auto& values) { to = kept<T>(values); }));
    const auto own = network.view<Point>([](auto*& to, auto& values) { to = values.data(); });
    for (const LincsAtom& member : std::span(own.atoms, own.atom_count)) is_tied[member.atom] = 1;
    scratch_bytes =
        std::max(scratch_bytes, own.bond_count * sizeof(Point) +
                                    sizeof(float) * (3 * own.bond_count + own.bonds[own.bond_count - 1].end_coupling));
  }
  for (int atom = 0; atom < std::ssize(is_tied); ++atom) {
    if (is_tied[atom] == 0) movers.push_back({atom, -1});
  }
  job_ = {.networks = kept<LincsView<gpu::Float4>>(networks),
          .network_count = static_cast<int>(networks.size()),
          .movers = kept<gpu::Mover>(movers),
          .mover_count = static_cast<int>(movers.size()),
          .shapes = kept<WaterShape>(shapes),
          .inverse_masses = kept<float>(inverse_masses),
          .forces = field.forces.data(),
          .velocities = velocities_.data(),
          .positions = field.positions.data(),
          .fault = fault_.data(),
          .shared_bytes = scratch_bytes > gpu::PerBlock::most_shared_bytes ? 0 : static_cast<int>(scratch_bytes)};
}

void DeviceUpdate::upload(const Configuration& now) const {
  field_.positions.upload(now.positions);
  velocities_.upload(now.velocities);
}

std::optional<DeviceUpdate::Fault> DeviceUpdate::download(Configuration& now) {
  if (job_.kick_time != 0) drift(0, 0);
  field_.positions.download(now.positions);
  velocities_.download(now.velocities);
  const gpu::Fixed fault = fault_.downloaded()[0];
  const auto steps = std::exchange(job_.step, 0);
  if (fault == gpu::no_fault) return std::nullopt;
  return Fault{static_cast<int>(fault & 0xffffffffU), static_cast<int>(steps - (fault >> 32U))};
}

void DeviceUpdate::kick(float time) {
  ++job_.step;
  job_.kick_time += time;
}

void DeviceUpdate::drift(float time, float fastest) {
  std::tie(job_.drift_time, job_.fastest) = std::tie(time, fastest);
  launch(*device_, job_, job_.network_count + (job_.mover_count + gpu::PerBlock::threads - 1) / gpu::PerBlock::threads);
  job_.kick_time = 0;
}

}  // namespace druse::molecular
