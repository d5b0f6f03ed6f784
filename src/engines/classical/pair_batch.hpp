#pragma once

#include <cstdint>
#include <type_traits>

#include "base/simd.hpp"

namespace druse {

/// Scratch space for a few hundred pairs at a time, small enough to stay in the first-level cache.
template <class T>
struct PairBatch {
  static constexpr int usual_size = 256;

  AlignedVector<Quad<T>> vectors;  ///< from centre to neighbour, with the pair's weight as w
  AlignedVector<T> slopes;         ///< weight * (dE/dr) / r
  AlignedVector<std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>> indices;  ///< into a table
  AlignedVector<Quad<T>> looked_up;
  AlignedVector<T> columns;  ///< a kernel's own values, a vector of lanes at a time
};

}  // namespace druse
