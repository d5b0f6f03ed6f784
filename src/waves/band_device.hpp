#pragma once

#include <memory>
#include <string_view>
#include <variant>

#include "base/document.hpp"
#include "gpu/device.hpp"

namespace druse {

namespace fpga {
class Board;
}

/// Where the band engine runs. The default, a null GPU, is the CPU.
using BandDevice = std::variant<gpu::DevicePtr, std::shared_ptr<fpga::Board>>;

/// As gpu::open_device(), and also `fpga-sim`, or `fpga-sim-N` for a board of N chips.
BandDevice open_band_device(std::string_view name);

/// Throws if there is no such name.
void check_band_device_name(std::string_view name);

/// The cycles that a board has spent since it was opened; null for other devices.
Document accounts_of(const BandDevice& device);

}  // namespace druse
