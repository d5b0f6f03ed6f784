#pragma once

#include <array>
#include <vector>

#include "base/simd.hpp"

namespace druse {

/// Scratch space for the bonds around several centres at once, one centre in each vector lane. The n-th bond of each
/// centre shares a slot, so the loops over pairs and triplets of a three-body potential have no gathers.
struct BondShells {
  static constexpr int most_lanes = widest_vector / 2;
  using Lanes = std::array<double, most_lanes>;

  struct alignas(64) Slot {
    Lanes x, y, z;  ///< the unit vector to the neighbour
    Lanes r, inverse_r;
    Lanes radial, radial_slope;                   ///< for the potential's own use
    Lanes d_by_length;                            ///< dE/dr
    Lanes turn_x, turn_y, turn_z;                 ///< dE/d(unit vector)
    Lanes by_cosine, by_length, by_other_length;  ///< for the potential's own use
    std::array<int, most_lanes> neighbour;
  };

  std::vector<Slot> slots;
  std::vector<int> first_slot;  ///< for each species of neighbour, and one past the last
};

}  // namespace druse
