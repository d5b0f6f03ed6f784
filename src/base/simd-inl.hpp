// Vector types and elementary functions, compiled once for each instruction set.
#if defined(DRUSE_BASE_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DRUSE_BASE_SIMD_INL
#undef DRUSE_BASE_SIMD_INL
#else
#define DRUSE_BASE_SIMD_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <numbers>
#include <type_traits>

#include "base/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Pack = hn::Vec<Tag<T>>;
template <class T>
inline constexpr int lanes = static_cast<int>(hn::MaxLanes(Tag<T>()));
template <class V>
using Lane = hn::TFromV<V>;

template <class T>
HWY_INLINE Pack<T> all(double value) {
  return hn::Set(Tag<T>(), static_cast<T>(value));
}

template <class T>
HWY_INLINE Pack<T> load(const T* from) {
  return hn::LoadU(Tag<T>(), from);
}

template <class T>
HWY_INLINE void store(Pack<T> values, T* to) {
  hn::StoreU(values, Tag<T>(), to);
}

template <class T>
HWY_INLINE void add_to(T* to, Pack<T> values) {
  store(load(to) + values, to);
}

template <class V>
HWY_INLINE double sum(V values) {
  return hn::GetLane(hn::SumOfLanes(hn::DFromV<V>(), values));
}

template <class V>
HWY_INLINE double least(V values) {
  return hn::GetLane(hn::MinOfLanes(hn::DFromV<V>(), values));
}

/// One 3-vector in each lane.
template <class T>
struct Pack3 {
  Pack<T> x, y, z;
};

template <class T>
HWY_INLINE Pack3<T> zero3() {
  return {all<T>(0), all<T>(0), all<T>(0)};
}
template <class T>
HWY_INLINE Pack3<T> all3(const Quad<T>& v) {
  return {all<T>(v.x), all<T>(v.y), all<T>(v.z)};
}
template <class T>
HWY_INLINE Pack3<T> load3(const T* from) {
  return {load(from), load(from + lanes<T>), load(from + 2 * lanes<T>)};
}
template <class T>
HWY_INLINE void store3(const Pack3<T>& v, T* to) {
  store(v.x, to);
  store(v.y, to + lanes<T>);
  store(v.z, to + 2 * lanes<T>);
}
template <class T>
HWY_INLINE Pack3<T> operator+(const Pack3<T>& a, const Pack3<T>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
template <class T>
HWY_INLINE Pack3<T> operator-(const Pack3<T>& a, const Pack3<T>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
template <class T>
HWY_INLINE Pack3<T> operator*(Pack<T> factor, const Pack3<T>& a) {
  return {factor * a.x, factor * a.y, factor * a.z};
}
template <class T>
HWY_INLINE Pack<T> dot(const Pack3<T>& a, const Pack3<T>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

/// A running sum of a_i b_j that is known to be symmetric, in Voigt order.
template <class T>
struct OuterSum {
  Pack<T> xx, yy, zz, yz, xz, xy;
};

template <class T>
HWY_INLINE OuterSum<T> zero_outer() {
  return {all<T>(0), all<T>(0), all<T>(0), all<T>(0), all<T>(0), all<T>(0)};
}

template <class T>
HWY_INLINE void add_outer(OuterSum<T>& total, const Pack3<T>& a, const Pack3<T>& b) {
  total = {total.xx + a.x * b.x, total.yy + a.y * b.y, total.zz + a.z * b.z,
           total.yz + a.y * b.z, total.xz + a.x * b.z, total.xy + a.x * b.y};
}

template <class T>
HWY_INLINE void flush(const OuterSum<T>& total, std::array<double, 6>& voigt) {
  const std::array parts = {sum(total.xx), sum(total.yy), sum(total.zz), sum(total.yz), sum(total.xz), sum(total.xy)};
  for (int i = 0; i < 6; ++i) voigt[i] += parts[i];
}

/// A Quad in a register. Highway has no type of four lanes on every target; the compiler's own splits as needed.
template <class T>
using QuadRegister [[gnu::vector_size(4 * sizeof(T))]] = T;

template <class T>
HWY_INLINE QuadRegister<T> load_quad(const Quad<T>& quad) {
  QuadRegister<T> values;
  std::memcpy(&values, &quad, sizeof values);
  return values;
}

template <class T>
HWY_INLINE void store_quad(const QuadRegister<T>& values, Quad<T>& quad) {
  std::memcpy(&quad, &values, sizeof values);
}

/// c[0] + c[1] x + ..., as two interleaved Horner chains to halve the latency.
template <class V, std::size_t Count>
HWY_INLINE V polynomial(V x, const std::array<double, Count>& c) {
  using T = Lane<V>;
  const V x2 = x * x;
  V high = all<T>(c[Count - 1]);
  V low = all<T>(c[Count - 2]);
#pragma GCC unroll 16
  for (int i = static_cast<int>(Count) - 3; i >= 0; i -= 2) {
    high = high * x2 + all<T>(c[i]);
    if (i > 0) low = low * x2 + all<T>(c[i - 1]);
  }
  return Count % 2 == 0 ? high * x + low : low * x + high;
}

/// The terms scale^n / n! for n = first, first + step, ..., with alternating signs if asked.
template <std::size_t Count>
constexpr std::array<double, Count> taylor_terms(double scale, int first, int step, bool alternate) {
  std::array<double, Count> terms{};
  for (std::size_t i = 0; i < Count; ++i) {
    terms[i] = alternate && i % 2 == 1 ? -1 : 1;
    for (int n = 1; n <= first + step * static_cast<int>(i); ++n) terms[i] *= scale / n;
  }
  return terms;
}

template <class T>
inline constexpr bool is_single = std::is_same_v<T, float>;
template <class T>
inline constexpr int mantissa_bits = is_single<T> ? 23 : 52;

/// Adding this to a small number leaves its nearest integer in the low bits.
template <class T>
inline constexpr double rounding_shift = 1.5 * static_cast<double>(std::uint64_t{1} << mantissa_bits<T>);

/// 2^x, good to 1e-14 (double) or 2e-7 (float). Results stay far enough from zero that products are not subnormal.
template <class V>
HWY_INLINE V exp2(V x) {
  using T = Lane<V>;
  const hn::RebindToSigned<Tag<T>> integers;
  constexpr auto terms = taylor_terms<(is_single<T> ? 7 : 12)>(std::numbers::ln2, 0, 1, false);
  constexpr double widest = is_single<T> ? 60 : 300;
  x = hn::Min(hn::Max(x, all<T>(-widest)), all<T>(widest));
  const V shifted = x + all<T>(rounding_shift<T>);
  const V of_fraction = polynomial(x - (shifted - all<T>(rounding_shift<T>)), terms);
  const auto exponent = hn::ShiftLeft<mantissa_bits<T>>(hn::BitCast(integers, shifted));
  return hn::BitCast(Tag<T>(), hn::BitCast(integers, of_fraction) + exponent);
}

template <class V>
HWY_INLINE V exp(V x) {
  return exp2(x * all<Lane<V>>(std::numbers::log2e));
}

/// log2(x) for positive, normal x, from x = 2^n m with m near 1 and ln m = 2 atanh((m - 1) / (m + 1)).
HWY_INLINE Pack<double> log2(Pack<double> x) {
  const hn::RebindToSigned<Tag<double>> integers;
  const auto bits = hn::BitCast(integers, x);
  const auto n = hn::ShiftRight<52>(bits - hn::BitCast(integers, all<double>(std::numbers::sqrt2 / 2)));
  const auto m = hn::BitCast(Tag<double>(), bits - hn::ShiftLeft<52>(n));
  const auto shift = all<double>(rounding_shift<double>);
  const auto whole = hn::BitCast(Tag<double>(), n + hn::BitCast(integers, shift)) - shift;
  const auto s = (m - all<double>(1)) / (m + all<double>(1));
  constexpr std::array series = {1.0, 1.0 / 3, 1.0 / 5, 1.0 / 7, 1.0 / 9, 1.0 / 11, 1.0 / 13, 1.0 / 15, 1.0 / 17};
  return whole + all<double>(2 * std::numbers::log2e) * s * polynomial(s * s, series);
}

template <class T>
struct Phase {
  Pack<T> cos, sin;
};

/// exp(2 pi i turns), as the square of the half angle's series.
template <class V>
HWY_INLINE Phase<Lane<V>> phase(V turns) {
  using T = Lane<V>;
  constexpr std::size_t count = is_single<T> ? 6 : 9;
  constexpr auto cos_terms = taylor_terms<count + 1>(std::numbers::pi, 0, 2, true);
  constexpr auto sin_terms = taylor_terms<count>(std::numbers::pi, 1, 2, true);
  const V x = turns - ((turns + all<T>(rounding_shift<T>)) - all<T>(rounding_shift<T>));
  const V c = polynomial(x * x, cos_terms);
  const V s = x * polynomial(x * x, sin_terms);
  return {c * c - s * s, (c + c) * s};
}

}  // namespace druse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
