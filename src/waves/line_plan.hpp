#pragma once

#include <array>
#include <vector>

namespace druse {

/// The lengths that have a butterfly of their own. Orbitals' grids need only the smooth ones, which come first.
inline constexpr std::array radices = {1, 2, 3, 4, 5, 6, 8, 9, 10, 12, 16, 7, 11, 13};
inline constexpr std::size_t smooth_radices = 11;

/// y_k = sum_j x_j exp(2 pi i j k / n) as passes of butterflies, in place, by decimation in frequency. Coprime factors
/// are joined by Good and Thomas's index maps, which need no twiddles. The way back is the adjoint, pass by pass.
template <class T>
struct LinePlan {
  struct Pass {
    int radix_index = 0;
    int butterflies = 0;
    int untwiddled = 0;       ///< so many of the first butterflies need no twiddles
    std::vector<int> slots;   ///< [butterfly][leg]; in the first pass, these are the indices j
    std::vector<T> twiddles;  ///< [butterfly][leg][re, im]
  };

  std::vector<Pass> passes;
  std::vector<int> outputs;  ///< the index k on each leg of the last pass

  /// The length has no prime factor over 13.
  explicit LinePlan(int length);

 private:
  void add_butterflies(std::size_t pass, const std::vector<int>& slots, const std::vector<int>& indices);
};

}  // namespace druse
