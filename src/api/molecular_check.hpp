#pragma once

#include "api/device_check.hpp"

// The part of a device's check that is about molecules. It needs no files.
namespace druse {

void check_molecules(const gpu::DevicePtr& device, const std::function<void(const Agreement&)>& report);

/// Seconds for that many steps of water, with so many molecules along each axis.
double seconds_for_water(const gpu::DevicePtr& device, int side, int steps);

}  // namespace druse
