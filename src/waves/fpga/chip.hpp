#pragma once

#include <cstdint>
#include <memory>
#include <span>

// What the driver needs of an FPGA and its memory. rtl/sim has one on Verilator's model; a real board would be another.
namespace druse::fpga {

/// The values of druse_chip's parameter LOGIC.
enum class Logic : std::uint8_t { fft, gram_schmidt };

/// Addresses count beats of the bus.
using Address = std::uint32_t;
inline constexpr int floats_in_a_beat = 4;
inline constexpr int beats_in_a_burst = 16;
inline constexpr Address beats_in_memory = 1U << 26U;

struct Cycles {
  std::int64_t total = 0;
  std::int64_t computing = 0;  ///< in which the arithmetic was given work
};

class Chip {
 public:
  virtual ~Chip() = default;

  /// Configures the FPGA. What its memory held is lost.
  virtual void load(Logic logic) = 0;

  virtual void write(Address address, std::span<const float> values) = 0;
  virtual void read(Address address, std::span<float> values) = 0;

  /// Sets the command's words, starts it, and waits for its end.
  virtual Cycles run(std::span<const std::uint32_t> command) = 0;
};

/// The memory of a simulated chip. Reads and writes share one bus.
struct MemoryModel {
  int latency = 30;           ///< cycles from an address to its first beat, and from the last beat to its response
  double bytes_a_cycle = 16;  ///< at most a beat's
  int gap = 2;                ///< idle cycles after each burst
  double stall_chance = 0;    ///< of each channel in each cycle
};

/// The one function of libdruse_fpga_sim.so. The caller owns the chip.
extern "C" Chip* druse_simulated_chip(const MemoryModel& memory, unsigned seed);

}  // namespace druse::fpga
