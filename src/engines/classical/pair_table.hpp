#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <type_traits>

#include "base/simd.hpp"
#include "engines/classical/pair_terms.hpp"

namespace druse {

/// A function of distance as Hermite cubics in s = r^2. The leading bits of s are the index, so the intervals are
/// finest where potentials are steepest, and a look-up needs no square root and no division. Forces are good to about
/// 1e-7 of their size in double precision, and 1e-4 in single.
template <class T>
struct PairTable {
  static constexpr bool is_single = std::is_same_v<T, float>;
  using Bits = std::conditional_t<is_single, std::int32_t, std::int64_t>;

  /// The low bits of s that lie within an interval. That leaves 32 or 512 intervals to each octave.
  static constexpr int low_bits = is_single ? 23 - 5 : 52 - 9;
  static constexpr T least_s = 0.0625;
  static constexpr Bits first_index = std::bit_cast<Bits>(least_s) >> low_bits;

  double range;                   ///< beyond which the function is zero
  AlignedVector<Quad<T>> cubics;  ///< x + y t + z t^2 + w t^3, with t the excess of s over the interval's start

  PairTable(const std::function<EnergyAndSlope(double)>& function, double reach) : range(reach) {
    const auto start_of = [](Bits index) -> double { return std::bit_cast<T>(static_cast<Bits>(index << low_bits)); };
    const auto in_s = [&](double s) {
      const auto [energy, slope] = function(std::sqrt(s));
      return EnergyAndSlope{energy, slope / (2 * std::sqrt(s))};
    };
    EnergyAndSlope left = in_s(least_s);
    for (Bits index = first_index; start_of(index) <= static_cast<T>(range * range); ++index) {
      const EnergyAndSlope right = in_s(start_of(index + 1));
      const double h = start_of(index + 1) - start_of(index);
      const double chord = (right.energy - left.energy) / h;
      cubics.push_back({static_cast<T>(left.energy), static_cast<T>(left.slope),
                        static_cast<T>((3 * chord - 2 * left.slope - right.slope) / h),
                        static_cast<T>((left.slope + right.slope - 2 * chord) / (h * h))});
      left = right;
    }
  }
};

}  // namespace druse
