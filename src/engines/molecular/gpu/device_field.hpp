#pragma once

#include <optional>

#include "engines/molecular/gpu/device_parts.hpp"

namespace druse::molecular {

/// Positions and forces on a device, with those parts of the forces that it works out.
class DeviceField {
 public:
  DeviceField(gpu::DevicePtr device, int atoms, std::span<const VirtualSite> sites);

  std::optional<DevicePairs> pairs;
  std::optional<DeviceMesh> mesh;
  std::optional<DeviceBonded> bonded;
  gpu::Buffer<gpu::Float4> positions, forces;

  void search(const Configuration& now, float reach, Team& team);
  void place_sites() const;

  /// The host's forces, if there are any, are added. Without those or a tally, nothing is copied.
  void evaluate(const Mat3& box, const Points* host_forces, Tally* tally);

 private:
  void launch_all(const Mat3& box, bool adds_to_forces, gpu::Fixed* tally) const;

  gpu::DevicePtr device_;
  gpu::Buffer<VirtualSite> sites_;
  gpu::Buffer<int> slots_;
  gpu::Buffer<gpu::Fixed> sums_, tally_;

  /// The launches of an ordinary step, which hold until the box changes or the lists move.
  gpu::Recording ordinary_;
  Mat3 recorded_box_ = Mat3::Zero();
};

}  // namespace druse::molecular
