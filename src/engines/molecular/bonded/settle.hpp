#pragma once

#include <vector>

#include "base/point.hpp"
#include "engines/molecular/bonded/constraint_data.hpp"

namespace druse::molecular {

/// Rigid waters of one kind.
struct WaterSet {
  double bond, span, oxygen_mass, hydrogen_mass;
  std::vector<int> oxygens;  ///< filled up with the last to a whole vector

  [[nodiscard]] WaterShape shape() const {
    const double share = hydrogen_mass / (oxygen_mass + 2 * hydrogen_mass);
    const double height = std::sqrt(square(bond) - square(span / 2));
    const auto ra = static_cast<float>(2 * share * height);
    return {ra, static_cast<float>(height - ra), static_cast<float>(span / 2), static_cast<float>(share),
            static_cast<float>(-hydrogen_mass / oxygen_mass)};
  }
};

/// Corrects the velocities of these waters so that they have their shape after that time (SETTLE: Miyamoto and Kollman,
/// J. Comput. Chem. 13, 952). One that has turned too far gets NaN. `first` starts a whole vector.
void settle(const WaterSet& waters, int first, int end, const Point* positions, Point* velocities, float time);

}  // namespace druse::molecular
