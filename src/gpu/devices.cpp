#include "gpu/devices.hpp"

#include <atomic>

#include "base/settings.hpp"

namespace druse::gpu {

namespace {

std::atomic<std::size_t> opened = 0;

}  // namespace

void start_turns_at(std::size_t turn) { opened = turn; }

int check_device_name(std::string_view name) {
  constexpr auto names = std::to_array<std::string_view>(
      {"cpu", "emulated-32", "emulated-64", "emulated-128", "gpu", "gpu-32", "gpu-64", "gpu-128"});
  if (name.starts_with("fpga")) fail("--device {} serves only DFT, in energy, relax, md, phonons and search", name);
  return name.empty() ? 0 : index_of_choice(Table(name, "--device"), names);
}

DevicePtr open_device(std::string_view name) {
  const int choice = check_device_name(name);
  const int width = choice % 4 == 0 ? 0 : widths[choice % 4 - 1];
  if (choice < 4) return width == 0 ? nullptr : emulated_device(width);
  const Hardware hardware = find_hardware();
  if (hardware.cards.empty()) fail("--device {}: {}", name, hardware.trouble);
  return hardware_device(static_cast<int>(opened++ % hardware.cards.size()), width);
}

#ifndef DRUSE_HAS_GPU
Hardware find_hardware() {
  return {.trouble = "this Druse was built without a GPU back end; install the vendor's toolkit, and see docs/gpu.md"};
}

DevicePtr hardware_device(int /*card*/, int /*width*/) { fail("{}", find_hardware().trouble); }
#endif

}  // namespace druse::gpu
