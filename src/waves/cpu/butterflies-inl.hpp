// Short Fourier transforms in registers, y_k = sum_j x_j exp(2 pi i j k / n), with one band in each lane.
#if defined(DRUSE_WAVES_BUTTERFLIES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DRUSE_WAVES_BUTTERFLIES_INL
#undef DRUSE_WAVES_BUTTERFLIES_INL
#else
#define DRUSE_WAVES_BUTTERFLIES_INL
#endif

#include <cmath>
#include <numeric>

#include "base/simd-inl.hpp"
#include "waves/cpu/lane_block.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::HWY_NAMESPACE {

/// Vectors that divide every row of a block. The full width, where it is greater, serves as far as it goes.
template <class T>
using RowTag = hn::CappedTag<T, lane_multiple>;

template <class D>
inline constexpr int width = static_cast<int>(hn::MaxLanes(D()));

/// A complex number for each of a vector of bands.
template <class D>
struct Wave {
  using T = hn::TFromD<D>;
  static constexpr std::ptrdiff_t slot = 2 * width<D>;

  hn::Vec<D> re, im;

  /// The imaginary parts are `stride` after the real ones.
  static HWY_INLINE Wave at(const T* from, int stride = width<D>) {
    return {hn::LoadU(D(), from), hn::LoadU(D(), from + stride)};
  }
  HWY_INLINE void store(T* to, int stride = width<D>) const {
    hn::StoreU(re, D(), to);
    hn::StoreU(im, D(), to + stride);
  }
  static HWY_INLINE Wave zero() { return {hn::Zero(D()), hn::Zero(D())}; }

  HWY_INLINE Wave operator+(const Wave& other) const { return {re + other.re, im + other.im}; }
  HWY_INLINE Wave operator-(const Wave& other) const { return {re - other.re, im - other.im}; }
  HWY_INLINE Wave operator*(hn::Vec<D> factor) const { return {factor * re, factor * im}; }
  HWY_INLINE Wave operator*(T factor) const { return *this * hn::Set(D(), factor); }
  [[nodiscard]] HWY_INLINE Wave plus_i(const Wave& other) const { return {re - other.im, im + other.re}; }
  [[nodiscard]] HWY_INLINE Wave minus_i(const Wave& other) const { return {re + other.im, im - other.re}; }
  [[nodiscard]] HWY_INLINE Wave turned(T cosine, T sine) const { return (*this * cosine).plus_i(*this * sine); }
  [[nodiscard]] HWY_INLINE hn::Vec<D> norm() const { return re * re + im * im; }

  /// Swapping the parts before and after a transform reverses its sign.
  [[nodiscard]] HWY_INLINE Wave swapped() const { return {im, re}; }
};

/// Times exp(2 pi i step / Length). The step is a constant once loops are unrolled.
template <int Length, class D>
HWY_INLINE Wave<D> times_root(const Wave<D>& x, int step) {
  using T = hn::TFromD<D>;
  if (step == 0) return x;
  if (4 * step == Length) return {hn::Neg(x.im), x.re};
  if (8 * step == Length) return x.plus_i(x) * static_cast<T>(std::numbers::sqrt2 / 2);
  if (8 * step == 3 * Length) return x.minus_i(x) * static_cast<T>(-std::numbers::sqrt2 / 2);
  const double angle = 2 * std::numbers::pi * step / Length;
  return x.turned(static_cast<T>(std::cos(angle)), static_cast<T>(std::sin(angle)));
}

template <class D>
HWY_INLINE void butterfly(std::array<Wave<D>, 1>& /*x*/) {}

template <class D>
HWY_INLINE void butterfly(std::array<Wave<D>, 2>& x) {
  x = {x[0] + x[1], x[0] - x[1]};
}

template <class D>
HWY_INLINE void butterfly(std::array<Wave<D>, 3>& x) {
  using T = hn::TFromD<D>;
  const auto both = x[1] + x[2];
  const auto even = x[0] - both * T{0.5};
  const auto odd = (x[1] - x[2]) * static_cast<T>(std::numbers::sqrt3 / 2);
  x = {x[0] + both, even.plus_i(odd), even.minus_i(odd)};
}

template <class D>
HWY_INLINE void butterfly(std::array<Wave<D>, 4>& x) {
  const auto even = x[0] + x[2];
  const auto odd = x[1] + x[3];
  const auto even_change = x[0] - x[2];
  const auto odd_change = x[1] - x[3];
  x = {even + odd, even_change.plus_i(odd_change), even - odd, even_change.minus_i(odd_change)};
}

template <class D>
HWY_INLINE void butterfly(std::array<Wave<D>, 5>& x) {
  using T = hn::TFromD<D>;
  constexpr auto quarter_root5 = static_cast<T>((2 * std::numbers::phi - 1) / 4);
  constexpr auto sine_ratio = static_cast<T>(std::numbers::phi - 1);  // sin 144° / sin 72°
  const auto sin72 = static_cast<T>(std::sin(0.4 * std::numbers::pi));
  const auto outer = x[1] + x[4];
  const auto inner = x[2] + x[3];
  const auto middle = x[0] - (outer + inner) * T{0.25};
  const auto even1 = middle + (outer - inner) * quarter_root5;
  const auto even2 = middle - (outer - inner) * quarter_root5;
  const auto odd1 = ((x[1] - x[4]) + (x[2] - x[3]) * sine_ratio) * sin72;
  const auto odd2 = ((x[1] - x[4]) * sine_ratio - (x[2] - x[3])) * sin72;
  x = {x[0] + (outer + inner), even1.plus_i(odd1), even2.plus_i(odd2), even2.minus_i(odd2), even1.minus_i(odd1)};
}

/// A larger prime, from the sums and differences of opposite legs.
template <class D, std::size_t Length>
  requires(Length == 7 || Length == 11 || Length == 13)
HWY_INLINE void butterfly(std::array<Wave<D>, Length>& x) {
  using T = hn::TFromD<D>;
  const auto in = x;
#pragma GCC unroll 8
  for (std::size_t k = 1; 2 * k < Length; ++k) {
    x[0] = x[0] + (in[k] + in[Length - k]);
    Wave<D> even = in[0];
    Wave<D> odd = Wave<D>::zero();
#pragma GCC unroll 8
    for (std::size_t j = 1; 2 * j < Length; ++j) {
      const double angle = 2 * std::numbers::pi * static_cast<double>(j * k % Length) / Length;
      even = even + (in[j] + in[Length - j]) * static_cast<T>(std::cos(angle));
      odd = odd + (in[j] - in[Length - j]) * static_cast<T>(std::sin(angle));
    }
    x[k] = even.plus_i(odd);
    x[Length - k] = even.minus_i(odd);
  }
}

/// The product of two shorter ones, joined as in LinePlan.
template <class D, std::size_t Length>
  requires(Length > 5 && (Length % 2 == 0 || Length % 3 == 0))
HWY_INLINE void butterfly(std::array<Wave<D>, Length>& x) {
  constexpr int length = Length;
  constexpr int first = std::gcd(length, 4) > 1 ? std::gcd(length, 4) : 3;
  constexpr int second = length / first;
  constexpr bool is_coprime = std::gcd(first, second) == 1;
  std::array<std::array<Wave<D>, second>, first> parts;
#pragma GCC unroll 8
  for (int j = 0; j < second; ++j) {
    std::array<Wave<D>, first> legs;
#pragma GCC unroll 8
    for (int leg = 0; leg < first; ++leg) legs[leg] = x[(leg * second + j * (is_coprime ? first : 1)) % length];
    butterfly(legs);
#pragma GCC unroll 8
    for (int leg = 0; leg < first; ++leg) parts[leg][j] = times_root<length>(legs[leg], is_coprime ? 0 : j * leg);
  }
#pragma GCC unroll 8
  for (int leg = 0; leg < first; ++leg) butterfly(parts[leg]);
#pragma GCC unroll 16
  for (int k = 0; k < length; ++k) x[k] = parts[k % first][is_coprime ? k % second : k / first];
}

}  // namespace druse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
