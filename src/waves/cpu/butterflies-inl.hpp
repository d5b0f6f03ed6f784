// Complex numbers with one band in each lane, and the formulas on them.
#if defined(DRUSE_WAVES_BUTTERFLIES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DRUSE_WAVES_BUTTERFLIES_INL
#undef DRUSE_WAVES_BUTTERFLIES_INL
#else
#define DRUSE_WAVES_BUTTERFLIES_INL
#endif

#include <cmath>
#include <numeric>

#include "base/host_formulas.hpp"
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
  [[nodiscard]] HWY_INLINE Wave times_i() const { return {hn::Neg(im), re}; }
  [[nodiscard]] HWY_INLINE Wave plus_i(const Wave& other) const { return {re - other.im, im + other.re}; }
  [[nodiscard]] HWY_INLINE Wave minus_i(const Wave& other) const { return {re + other.im, im - other.re}; }
  [[nodiscard]] HWY_INLINE Wave turned(T cosine, T sine) const { return (*this * cosine).plus_i(*this * sine); }
  [[nodiscard]] HWY_INLINE hn::Vec<D> norm() const { return re * re + im * im; }

  /// Swapping the parts before and after a transform reverses its sign.
  [[nodiscard]] HWY_INLINE Wave swapped() const { return {im, re}; }
};

#include "waves/formulas.hpp"

}  // namespace druse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
