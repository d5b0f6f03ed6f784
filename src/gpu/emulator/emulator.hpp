#pragma once

#include <cstdint>
#include <functional>

#include "gpu/device.hpp"
#include "gpu/grid.hpp"

// Each thread of a block is a fibre, which runs until it meets a barrier, a shuffle or a vote. Their order changes each
// time, and shared memory starts as NaN, so a kernel that lacks a barrier goes wrong here too.
namespace druse::gpu::emulated {

class Scheduler;

class Thread {
 public:
  Thread(Scheduler& scheduler, int index) : scheduler_(&scheduler), index_(index) {}

  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] int block() const;
  [[nodiscard]] void* shared() const;

  void barrier();

  /// Within the thread's span.
  std::uint32_t shuffle(std::uint32_t word, int source);
  std::uint64_t ballot(bool vote);

 private:
  Scheduler* scheduler_;
  int index_;
};

/// Runs it now, or keeps it if the device is recording.
void submit(Device& device, const Recording& work);

/// Throws if threads wait for one that has ended, or that waits at another kind of meeting.
void run_blocks(const Grid& grid, const std::function<void(Thread&)>& kernel);

/// Calls work(first, end) for pieces of the range, in a changing order.
void run_items(std::int64_t items, const std::function<void(std::int64_t, std::int64_t)>& work);

}  // namespace druse::gpu::emulated
