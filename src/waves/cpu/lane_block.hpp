#pragma once

#include "base/memory.hpp"
#include "waves/block_layout.hpp"

namespace druse {

/// Coefficients in the host's memory. The values are not set.
template <class T>
class LaneBlock final : public BlockLayout {
 public:
  LaneBlock(int rows, int bands) : BlockLayout(rows, bands), values_(size()) {}

  [[nodiscard]] T* row(int i) { return values_.data() + std::size_t{2} * i * stride(); }
  [[nodiscard]] const T* row(int i) const { return values_.data() + std::size_t{2} * i * stride(); }

  void set_zero() { std::fill_n(row(0), size(), T{0}); }

  /// One value for each lane, zero past the last.
  [[nodiscard]] AlignedVector<T> in_lanes(std::span<const double> values) const {
    AlignedVector<T> result(stride());
    std::ranges::transform(values, result.begin(), [](double value) { return static_cast<T>(value); });
    return result;
  }

 private:
  LargeArray<T> values_;
};

}  // namespace druse
