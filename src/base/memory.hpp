#pragma once

#include <memory>

#include "base/simd.hpp"

namespace druse {

/// The bytes that this process could hold in all: what it has and what is free, within the limits that are set on it.
double usable_memory();

/// Makes the allocator keep freed blocks of a few megabytes, which the kernel would otherwise clear again at each use.
void keep_freed_memory();

/// Asks for huge pages, if the range has room for some.
void prefer_huge_pages(void* start, std::size_t bytes);

/// Aligned numbers that start unset.
template <class T>
class LargeArray {
 public:
  LargeArray() = default;
  explicit LargeArray(std::size_t size) : size_(size), values_(CacheLineAllocator<T>().allocate(size)) {
    prefer_huge_pages(data(), size * sizeof(T));
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] T* data() const { return values_.get(); }

 private:
  struct Release {
    void operator()(T* values) const { CacheLineAllocator<T>().deallocate(values, 0); }
  };

  std::size_t size_ = 0;
  std::unique_ptr<T, Release> values_;
};

}  // namespace druse
