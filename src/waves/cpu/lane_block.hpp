#pragma once

#include <algorithm>

#include "base/memory.hpp"
#include "waves/band_engine.hpp"

namespace druse {

/// Rows hold a multiple of this many bands. The spare ones are zero.
inline constexpr int lane_multiple = 8;

/// Coefficients as [row][re, im][band]. The transform loads vectors of bands from it, and BLAS takes it as a real
/// matrix, both without a copy.
template <class T>
class LaneBlock final : public Block {
 public:
  /// The values are not set.
  LaneBlock(int rows, int bands) : rows_(rows), bands_(bands), stride_(padded(bands, lane_multiple)), values_(size()) {}

  [[nodiscard]] int bands() const override { return bands_; }
  [[nodiscard]] int rows() const { return rows_; }

  /// From the real parts of a row to its imaginary parts.
  [[nodiscard]] int stride() const { return stride_; }
  [[nodiscard]] std::size_t size() const { return std::size_t{2} * rows_ * stride_; }

  [[nodiscard]] T* row(int i) { return values_.data() + std::size_t{2} * i * stride_; }
  [[nodiscard]] const T* row(int i) const { return values_.data() + std::size_t{2} * i * stride_; }

  void set_zero() { std::fill_n(row(0), size(), T{0}); }

  /// One value for each lane, zero past the last.
  [[nodiscard]] AlignedVector<T> in_lanes(std::span<const double> values) const {
    AlignedVector<T> result(stride_);
    std::ranges::transform(values, result.begin(), [](double value) { return static_cast<T>(value); });
    return result;
  }

 private:
  int rows_, bands_, stride_;
  LargeArray<T> values_;
};

}  // namespace druse
