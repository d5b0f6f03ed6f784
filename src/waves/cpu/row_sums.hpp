#pragma once

#include "waves/cpu/lane_block.hpp"

namespace druse {

/// A walk over some rows of a block that adds sum_q factor(q, band) |c(q, band)|^2 to each band's total.
template <class T>
struct RowSums {
  const LaneBlock<T>& block;
  int first_row, end_row;
  const T* kinetic;
  T* totals;

  /// Without these, the factor is the kinetic energy. With them it is the preconditioner, and `scaled` gets factor * c.
  const T* band_kinetic = nullptr;
  LaneBlock<T>* scaled = nullptr;
};

void add_row_sums(const RowSums<float>& sums);
void add_row_sums(const RowSums<double>& sums);

}  // namespace druse
