#pragma once

#include <functional>

#include "gpu/device.hpp"

namespace druse {

/// How far something on a device is from the same on the CPU.
struct Agreement {
  std::string name;
  double error, limit;

  [[nodiscard]] bool holds() const { return error <= limit; }
};

/// The warps' primitives, each kernel, and then whole runs. Each is reported as it ends.
void check_device(const gpu::DevicePtr& device, const std::function<void(const Agreement&)>& report);

/// Medians of three runs, but for the long ones on one core.
struct DeviceTiming {
  std::string name;
  double seconds;
  std::string baseline;
  double baseline_seconds;
};

/// Of silicon with that many cubic cells along each axis, and of a box of water, which is tiny with one cell.
std::vector<DeviceTiming> time_device(const gpu::DevicePtr& device, int cells);

}  // namespace druse
