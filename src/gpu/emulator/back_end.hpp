// Part of kernel.hpp.
#pragma once

#include <bit>

#include "gpu/emulator/emulator.hpp"

#define DRUSE_BACK_END emulated
#define DRUSE_LAUNCH launch
#define DRUSE_DEVICE inline
#define DRUSE_UNROLL

namespace druse::gpu::emulated {

inline constexpr int least_width = 32;

/// As on the cards that have these widths: the widest has shuffles of 32 lanes.
constexpr int span_for(int width) { return width == 64 ? 64 : 32; }

inline int bit_count(std::uint64_t bits) { return std::popcount(bits); }

inline float inverse_root(float x) { return 1 / std::sqrt(x); }

/// A launch runs on one of the host's threads.
inline void atomic_add(unsigned long long& sum, unsigned long long part) { sum += part; }
inline void atomic_min(unsigned long long& least, unsigned long long value) { least = value < least ? value : least; }

template <class Kernel>
void launch_blocks(Device& device, const Kernel& kernel, const Grid& grid) {
  submit(device, [=] { run_blocks(grid, kernel); });
}

template <class Kernel>
void launch_items(Device& device, const Kernel& kernel, std::int64_t items) {
  submit(device, [=] {
    run_items(items, [&](std::int64_t first, std::int64_t end) {
      while (end > first) kernel(--end);
    });
  });
}

}  // namespace druse::gpu::emulated
