#include "gpu/device.hpp"

#include <bit>

#include <fmt/format.h>
#include <set>

namespace druse::gpu {
namespace {

/// Queues share cards, so one that is short of memory takes back the spare blocks of all.
std::mutex queues_mutex;
std::set<Device*> queues;

/// Sizes are rounded up by at most an eighth, so that blocks can be reused.
std::size_t size_class(std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 8, 256);
  return (bytes / step + 1) * step;
}

}  // namespace

Device::Device(Description description) : description_(std::move(description)) {
  const std::scoped_lock lock(queues_mutex);
  queues.insert(this);
}

Device::~Device() {
  const std::scoped_lock lock(queues_mutex);
  queues.erase(this);
}

void Device::retire() {
  const std::scoped_lock lock(queues_mutex);
  free_spare_blocks();
}

void* Device::allocate(std::size_t bytes) {
  bytes = size_class(bytes);
  {
    const std::scoped_lock lock(mutex_);
    if (const auto spare = spare_.find(bytes); spare != spare_.end()) return spare_.extract(spare).mapped();
  }
  if (void* block = take_memory(bytes)) return block;
  const std::scoped_lock lock(queues_mutex);
  for (Device* queue : queues) queue->free_spare_blocks();
  if (void* block = take_memory(bytes)) return block;
  throw DeviceError(fmt::format(
      "{} has no room for {:.3g} GB more, of its {:.3g} GB; use a smaller system, fewer --threads, or --device cpu",
      description_.name, 1e-9 * static_cast<double>(bytes), 1e-9 * static_cast<double>(description_.memory)));
}

void Device::give_back(void* block, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  spare_.emplace(size_class(bytes), block);
}

void Device::free_spare_blocks() {
  const std::scoped_lock lock(mutex_);
  for (const auto& spare : spare_) free_memory(spare.second);
  spare_.clear();
}

}  // namespace druse::gpu
