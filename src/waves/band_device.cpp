#include "waves/band_device.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "gpu/devices.hpp"
#include "waves/fpga/fpga_band_engine.hpp"

namespace druse {
namespace {

/// 0 if the name is not an FPGA's.
int chips_in(std::string_view written) {
  const std::string name = lowercase(written);
  constexpr std::string_view stem = "fpga-sim-";
  if (!name.starts_with("fpga")) return 0;
  if (name == "fpga-sim") return 1;
  const long chips = name.starts_with(stem) ? parse_integer(name.substr(stem.size())).value_or(0) : 0;
  if (chips < 1 || chips > fpga::most_chips)
    fail("--device: expected fpga-sim, or fpga-sim-N for 1 to {} chips, found '{}'", fpga::most_chips,
         excerpt(written));
  return static_cast<int>(chips);
}

}  // namespace

BandDevice open_band_device(std::string_view name) {
  if (const int chips = chips_in(name); chips > 0) return fpga::simulated_board(chips);
  return gpu::open_device(name);
}

void check_band_device_name(std::string_view name) {
  if (chips_in(name) == 0) gpu::check_device_name(name);
}

Document accounts_of(const BandDevice& device) {
  const auto* board = std::get_if<std::shared_ptr<fpga::Board>>(&device);
  if (board == nullptr || (*board)->accounts().switches == 0) return {};
  const fpga::Accounts spent = (*board)->accounts();
  return {{"chips", (*board)->chips()},      {"seconds", static_cast<double>(spent.elapsed) / fpga::clock_hz},
          {"running_cycles", spent.running}, {"computing_cycles", spent.computing},
          {"link_cycles", spent.on_link},    {"switching_cycles", spent.switching},
          {"switches", spent.switches}};
}

std::unique_ptr<BandEngine> band_engine_on(const BandDevice& device, Team& team) {
  if (const auto* board = std::get_if<std::shared_ptr<fpga::Board>>(&device))
    return fpga::fpga_band_engine(*board, team);
  const auto& card = std::get<gpu::DevicePtr>(device);
  return card ? gpu_band_engine(card) : cpu_band_engine(team);
}

}  // namespace druse
