#pragma once

#include <cstddef>
#include <new>
#include <string>
#include <vector>

namespace druse {

/// The most lanes that any target has. Arrays that kernels walk are padded to a multiple of it.
inline constexpr int widest_vector = 16;

constexpr int padded(int count, int multiple = widest_vector) { return (count + multiple - 1) / multiple * multiple; }

template <class T>
struct CacheLineAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming): the standard's name
  static constexpr std::align_val_t alignment{64};

  CacheLineAllocator() = default;
  template <class Other>
  explicit CacheLineAllocator(const CacheLineAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), alignment)); }
  void deallocate(T* block, std::size_t /*count*/) { ::operator delete(block, alignment); }
  bool operator==(const CacheLineAllocator&) const = default;
};

template <class T>
using AlignedVector = std::vector<T, CacheLineAllocator<T>>;

/// Makes scratch space at least this large.
template <class Container>
void grow(Container& scratch, std::size_t count) {
  if (scratch.size() < count) scratch.resize(count + count / 2);
}

/// A 3-vector and one more number, which move between memory and a register in one step.
template <class T>
struct alignas(4 * sizeof(T)) Quad {
  T x, y, z, w;
};

/// The instruction set that the kernels run on here.
std::string simd_target_name();

}  // namespace druse
