#pragma once

#include <array>
#include <string_view>

#include "gpu/device.hpp"

namespace druse::gpu {

inline constexpr std::array widths = {32, 64, 128};

/// Opens a new queue. The name is `cpu` or empty, which give null, `emulated-WIDTH`, `gpu` or `gpu-WIDTH`. Each queue
/// that is opened on `gpu` goes to the next card, in turn. Throws with the cause if there is none.
DevicePtr open_device(std::string_view name);

/// Throws if it is none of those. Returns its place among them.
int check_device_name(std::string_view name);

/// So that the processes of one node do not all take its first card.
void start_turns_at(std::size_t turn);

DevicePtr emulated_device(int width);

/// The back end that this program was built with.
struct Hardware {
  std::string vendor;  ///< empty if there is none
  std::vector<Description> cards;
  std::string trouble;  ///< why there are no cards
};

Hardware find_hardware();

/// With 0, the card's own width. Only where there are cards.
DevicePtr hardware_device(int card, int width);

}  // namespace druse::gpu
