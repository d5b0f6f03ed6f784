#pragma once

#include "waves/cpu/lane_block.hpp"
#include "waves/cpu/pruned_grid.hpp"

namespace druse {

/// One trip of a block of orbitals to real space: either through a potential and back, or into a density.
template <class T>
struct Transform {
  const PrunedGrid<T>& grid;
  const LaneBlock<T>& psi;
  Team& team;

  const T* potential = nullptr;
  const T* kinetic = nullptr;
  LaneBlock<T>* result = nullptr;  ///< gets (kinetic + potential) psi

  const T* amplitudes = nullptr;  ///< for each lane
  T* density = nullptr;           ///< gains |amplitude psi|^2
};

void run_transform(const Transform<float>& transform);
void run_transform(const Transform<double>& transform);

}  // namespace druse
