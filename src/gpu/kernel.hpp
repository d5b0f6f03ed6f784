// What a file of kernels includes. Such a file is compiled for the emulator, and again by the vendor's compiler. It
// defines, in druse::gpu::DRUSE_BACK_END, one of these for each job, and then names the job in DRUSE_KERNEL:
//   run(job, Item)    run(job, Warp<Width>&)    run(job, Block&)
#pragma once

#include <cmath>
#include <type_traits>

#include "gpu/device.hpp"

#ifdef DRUSE_VENDOR_HEADER
#include "gpu/vendors/back_end.hpp"
#else
#include "gpu/emulator/back_end.hpp"
#endif

#include "gpu/warp.hpp"

#define DRUSE_FORMULA DRUSE_DEVICE

namespace druse::gpu::DRUSE_BACK_END {

struct Item {
  std::int64_t index;
};

/// PerBlock::threads threads, and the memory that they share.
class Block {
 public:
  DRUSE_DEVICE explicit Block(Thread& thread) : thread_(thread) {}

  [[nodiscard]] DRUSE_DEVICE int index() const { return thread_.block(); }
  [[nodiscard]] DRUSE_DEVICE int thread() const { return thread_.index(); }
  DRUSE_DEVICE void barrier() { thread_.barrier(); }

  template <class T>
  [[nodiscard]] DRUSE_DEVICE T* shared() const {
    return static_cast<T*>(thread_.shared());
  }

 private:
  Thread& thread_;
};

template <class Job>
struct ItemKernel {
  Job job;

  DRUSE_DEVICE void operator()(std::int64_t index) const { run(job, Item{index}); }
};

template <class Job>
struct BlockKernel {
  Job job;

  DRUSE_DEVICE void operator()(Thread& thread) const {
    Block block(thread);
    run(job, block);
  }
};

template <class Job, int Width>
struct WarpKernel {
  Job job;
  std::int64_t items;

  DRUSE_DEVICE void operator()(Thread& thread) const {
    Warp<Width> warp(thread);
    if (warp.index() < items) run(job, warp);
  }
};

template <int Width, class Job>
void launch_warps(Device& device, const Job& job, std::int64_t items) {
  if constexpr (Width >= least_width) {
    constexpr int together = Warp<Width>::in_a_block;
    if (device.description().width != Width) return;
    launch_blocks(device, WarpKernel<Job, Width>{job, items},
                  {static_cast<int>((items + together - 1) / together), together * Width, span_for(Width),
                   Warp<Width>::shared_bytes});
  }
}

template <class Job>
void launch_job(Device& device, const Job& job, std::int64_t items) {
  if (items == 0) return;
#ifdef DRUSE_HAS_GPU
  if (!device.description().is_emulated) {
    launch_on_hardware(device, job, items);
    return check_launch();
  }
#endif
  if constexpr (std::is_same_v<typename Job::Runs, PerThread>) {
    launch_items(device, ItemKernel<Job>{job}, items);
  } else if constexpr (std::is_same_v<typename Job::Runs, PerBlock>) {
    launch_blocks(device, BlockKernel<Job>{job},
                  {static_cast<int>(items), PerBlock::threads, least_width, job.shared_bytes});
  } else {
    launch_warps<32>(device, job, items);
    launch_warps<64>(device, job, items);
    launch_warps<128>(device, job, items);
  }
}

}  // namespace druse::gpu::DRUSE_BACK_END

#define DRUSE_KERNEL(...)                                                                     \
  template <>                                                                                 \
  void druse::gpu::DRUSE_LAUNCH(Device& device, const __VA_ARGS__& job, std::int64_t items) { \
    DRUSE_BACK_END::launch_job(device, job, items);                                           \
  }
