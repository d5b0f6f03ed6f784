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

  void place_sites() const;

  /// The host's forces, if there are any, are added. Without those or a tally, nothing is copied.
  void evaluate(const Mat3& box, const Points* host_forces, Tally* tally);

 private:
  gpu::DevicePtr device_;
  gpu::Buffer<VirtualSite> sites_;
  gpu::Buffer<gpu::Fixed> sums_, tally_;
};

}  // namespace druse::molecular
