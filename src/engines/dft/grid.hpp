#pragma once

#include "crystal/symmetry.hpp"
#include "waves/fourier_grid.hpp"

namespace druse {

/// A grid in real space, and which of its points are alike by symmetry.
class Grid : public FourierGrid {
 public:
  /// Only the operations that map the grid on itself are used.
  Grid(const PlaneWaves& waves, const IntVec3& size, std::span<const Operation> operations, Team& team);

  std::vector<int> distinct_points;
  std::vector<int> orbit_of_point;  ///< an index into those
};

}  // namespace druse
