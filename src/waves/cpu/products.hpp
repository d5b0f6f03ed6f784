#pragma once

#include "waves/cpu/lane_block.hpp"

// Products of blocks, by real BLAS 3.
namespace druse {

template <class T>
BandMatrix overlap_of(const LaneBlock<T>& a, const LaneBlock<T>& b, bool is_real, bool is_hermitian, Team& team);

template <class T>
std::unique_ptr<LaneBlock<T>> sum_of(std::span<const Product> products, bool is_real, Team& team);

}  // namespace druse
