#pragma once

#include <vector>

#include "crystal/symmetry.hpp"

namespace druse {

struct Contact {
  double distance;
  int first = -1;  ///< -1 if no pair was in range; the distance is then the range
  int second = -1;
};

/// The closest pair of atoms, periodic images included, if it is within `range` Å.
Contact closest_contact(const Structure& structure, double range);

/// The same for each pair of elements, as a matrix in the order of Composition::elements().
Eigen::MatrixXd closest_by_elements(const Structure& structure, double range, const Symmetry* symmetry = nullptr);

}  // namespace druse
