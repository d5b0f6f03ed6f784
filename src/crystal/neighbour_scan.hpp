#pragma once

#include <span>

#include "crystal/atom_blocks.hpp"

namespace druse {

/// The inner loop of building a neighbour list: one centre against the blocks near it.
struct NeighbourScan {
  const AtomBlocks::Block* blocks;
  const int* rank_of_lane;
  const Quad<float>* shifts;
  int zero_shift;
  float range;
  std::span<const AtomBlocks::Image> images;
  int centre;
  Quad<float> position;
  int lowest_rank = 0;
  int highest_rank = 1 << 30;
  int unshifted_lowest_rank = 0;  ///< a further bound, for blocks that are not shifted
};

/// Writes the atoms in range whose rank is within the bounds, other than the centre itself, and returns how many.
/// The outputs need room for all lanes of all images.
int scan_atoms(const NeighbourScan& scan, int* atoms, int* shift_indices);

/// Writes the blocks that have any atom in range, and returns how many.
int scan_blocks(const NeighbourScan& scan, int* blocks, int* shift_indices);

}  // namespace druse
