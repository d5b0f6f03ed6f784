// Vectors of floats as blocks of four, each of which holds a cluster or a point. They are the compiler's own vectors,
// since Highway's portable target has only one lane.
#if defined(DRUSE_MOLECULAR_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DRUSE_MOLECULAR_LANES_INL
#undef DRUSE_MOLECULAR_LANES_INL
#else
#define DRUSE_MOLECULAR_LANES_INL
#endif

#include <utility>

#include "base/host_formulas.hpp"
#include "base/point.hpp"
#include "base/simd-inl.hpp"

#undef DRUSE_LAMBDA
#define DRUSE_LAMBDA HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace druse::molecular::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
namespace simd = druse::HWY_NAMESPACE;

inline constexpr int lanes = std::max(4, simd::lanes<float>);
inline constexpr int blocks = lanes / 4;

using Floats [[gnu::vector_size(4 * lanes)]] = float;
using Integers [[gnu::vector_size(4 * lanes)]] = int;
using TwoBlocks [[gnu::vector_size(32)]] = float;

template <class V, class T>
HWY_INLINE V read(const T* from) {
  V values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

template <class V, class T>
HWY_INLINE void write(V values, T* to) {
  std::memcpy(static_cast<void*>(to), &values, sizeof values);
}

HWY_INLINE Floats splat(float value) { return value - Floats{}; }

/// Lane l of the result is lane Source(l) of a and b laid end to end.
template <auto Source, int Lanes = lanes, class V, std::size_t... L>
HWY_INLINE auto shuffled(V a, V b, std::index_sequence<L...> /*lanes*/ = {}) {
  if constexpr (sizeof...(L) == 0) {
    return shuffled<Source, Lanes>(a, b, std::make_index_sequence<Lanes>());
  } else {
    return __builtin_shufflevector(a, b, Source(static_cast<int>(L))...);
  }
}

template <int First>
constexpr int onward(int lane) {
  return First + lane;
}
template <int First>
constexpr int every_other_block(int lane) {
  return (2 * (lane / 4) + First) * 4 + lane % 4;
}
template <int Half>
constexpr int alternate_blocks(int lane) {
  return (lane / 4 % 2) * lanes + Half * lanes / 2 + lane / 8 * 4 + lane % 4;
}

/// Within each block. 0 to 3 are of the first vector, and 4 to 7 of the second.
template <int A, int B, int C, int D>
constexpr int in_blocks(int lane) {
  const int chosen = std::array{A, B, C, D}[lane % 4];
  return chosen / 4 * lanes + lane / 4 * 4 + chosen % 4;
}

/// piece(First), piece(First + 1), ... end to end.
template <int Count, int First = 0, class Piece>
HWY_INLINE auto joined(const Piece& piece) {
  if constexpr (Count == 1) {
    return piece(First);
  } else {
    const auto low = joined<Count / 2, First>(piece);
    return shuffled<onward<0>, sizeof low / 2>(low, joined<Count / 2, First + Count / 2>(piece));
  }
}

template <int Count = blocks, class V>
HWY_INLINE Point block_of(V values, int block) {
  if constexpr (Count == 1) {
    return values;
  } else {
    return block_of<Count / 2>(block < Count / 2 ? shuffled<onward<0>, 2 * Count>(values, values)
                                                 : shuffled<onward<2 * Count>, 2 * Count>(values, values),
                               block % (Count / 2));
  }
}

/// Each of `blocks` places holds two blocks. Returns the first ones and the second ones.
template <class Place>
HWY_INLINE std::array<Floats, 2> read_two_blocks(const Place& place) {
  if constexpr (blocks == 1) {
    return {read<Floats>(place(0)), read<Floats>(place(0) + 4)};
  } else {
    const auto both = [&](int i) HWY_ATTR { return read<TwoBlocks>(place(i)); };
    const auto low = joined<blocks / 2>(both);
    const auto high = joined<blocks / 2, blocks / 2>(both);
    return {shuffled<every_other_block<0>>(low, high), shuffled<every_other_block<1>>(low, high)};
  }
}

/// Each of `blocks` places holds four blocks, to which those of the four vectors are added.
template <class Place, class V>
HWY_INLINE void add_four_blocks(const std::array<V, 4>& v, const Place& place) {
  std::array<V, 4> in_order = v;
  if constexpr (blocks > 1) {
    const V xz_low = shuffled<alternate_blocks<0>>(v[0], v[2]);
    const V xz_high = shuffled<alternate_blocks<1>>(v[0], v[2]);
    const V yw_low = shuffled<alternate_blocks<0>>(v[1], v[3]);
    const V yw_high = shuffled<alternate_blocks<1>>(v[1], v[3]);
    in_order = {shuffled<alternate_blocks<0>>(xz_low, yw_low), shuffled<alternate_blocks<1>>(xz_low, yw_low),
                shuffled<alternate_blocks<0>>(xz_high, yw_high), shuffled<alternate_blocks<1>>(xz_high, yw_high)};
  }
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) {
    float* to = place(i * blocks / 4) + i * lanes % 16;
    write(read<V>(to) + in_order[i], to);
  }
}

/// Transposes the 4x4 matrix in each block.
HWY_INLINE std::array<Floats, 4> transposed(const std::array<Floats, 4>& v) {
  const Floats a = shuffled<in_blocks<0, 4, 1, 5>>(v[0], v[1]);
  const Floats b = shuffled<in_blocks<2, 6, 3, 7>>(v[0], v[1]);
  const Floats c = shuffled<in_blocks<0, 4, 1, 5>>(v[2], v[3]);
  const Floats d = shuffled<in_blocks<2, 6, 3, 7>>(v[2], v[3]);
  return {shuffled<in_blocks<0, 1, 4, 5>>(a, c), shuffled<in_blocks<2, 3, 6, 7>>(a, c),
          shuffled<in_blocks<0, 1, 4, 5>>(b, d), shuffled<in_blocks<2, 3, 6, 7>>(b, d)};
}

/// Lane i of each block is the sum over that block of v[i].
HWY_INLINE Floats block_sums(const std::array<Floats, 4>& v) {
  const auto rows = transposed(v);
  return (rows[0] + rows[1]) + (rows[2] + rows[3]);
}

HWY_INLINE Point sum_of_blocks(Floats values) {
  Point total = block_of(values, 0);
#pragma GCC unroll 4
  for (int block = 1; block < blocks; ++block) total += block_of(values, block);
  return total;
}

HWY_INLINE double sum_of_lanes(Floats values) {
  const Point total = sum_of_blocks(values);
  return (total[0] + total[1]) + (total[2] + total[3]);
}

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
HWY_INLINE Floats root(Floats x) { return Floats{std::sqrt(x[0]), std::sqrt(x[1]), std::sqrt(x[2]), std::sqrt(x[3])}; }
HWY_INLINE Floats inverse_root(Floats x) { return 1 / root(x); }
HWY_INLINE Floats larger(Floats a, float b) { return a > b ? a : splat(b); }
HWY_INLINE unsigned lanes_under(Floats a, float b) {
  const Integers bits = (a < b) & Integers{1, 2, 4, 8};
  return bits[0] + bits[1] + bits[2] + bits[3];
}
#else
HWY_INLINE Floats root(Floats x) { return hn::Sqrt(simd::Pack<float>{x}).raw; }

/// The processor's estimate, and Newton's steps to full precision.
HWY_INLINE Floats inverse_root(Floats x) {
  Floats y = hn::ApproximateReciprocalSqrt(simd::Pack<float>{x}).raw;
  for (int step = 0; step < (HWY_ARCH_X86 ? 1 : 2); ++step) y += (0.5F * y) * (1.0F - (x * y) * y);
  return y;
}
HWY_INLINE Floats larger(Floats a, float b) { return hn::Max(simd::Pack<float>{a}, simd::all<float>(b)).raw; }

/// One bit for each lane.
HWY_INLINE unsigned lanes_under(Floats a, float b) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(simd::Tag<float>(), simd::Pack<float>{a} < simd::all<float>(b),
                    reinterpret_cast<std::uint8_t*>(&bits));
  return static_cast<unsigned>(bits);
}
#endif

#include "engines/molecular/vectors.hpp"

/// points[indices[lane]]
HWY_INLINE Vectors gather(const Point* points, const int* indices) {
  std::array<Floats, 4> rows;
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i)
    rows[i] = joined<blocks>([&](int block) HWY_ATTR { return points[indices[4 * block + i]]; });
  const auto columns = transposed(rows);
  return {columns[0], columns[1], columns[2]};
}

/// Calls take(lane, point).
template <class Take>
HWY_INLINE void for_each_point(const Vectors& v, const Take& take) {
  const auto rows = transposed({v.x, v.y, v.z, Floats{}});
#pragma GCC unroll 16
  for (int lane = 0; lane < lanes; ++lane) take(lane, block_of(rows[lane % 4], lane / 4));
}

/// points[indices[lane]] += v. Indices may repeat.
HWY_INLINE void scatter(const Vectors& v, Point* points, const int* indices) {
  for_each_point(v, [&](int lane, Point point) HWY_ATTR { points[indices[lane]] += point; });
}

}  // namespace druse::molecular::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
