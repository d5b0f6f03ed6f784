#pragma once

#include <vector>

#include "base/point.hpp"

namespace druse::molecular {

/// Rigid waters of one kind.
struct WaterSet {
  double bond, span, oxygen_mass, hydrogen_mass;
  std::vector<int> oxygens;  ///< filled up with the last to a whole vector
};

/// Corrects the velocities of these waters so that they have their shape after that time (SETTLE: Miyamoto and Kollman,
/// J. Comput. Chem. 13, 952). One that has turned too far gets NaN. `first` starts a whole vector.
void settle(const WaterSet& waters, int first, int end, const Point* positions, Point* velocities, float time);

}  // namespace druse::molecular
