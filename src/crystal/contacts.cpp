#include "crystal/contacts.hpp"

#include <algorithm>
#include <cmath>

#include "crystal/neighbours.hpp"

namespace druse {

Contact closest_contact(const Structure& structure, double range) {
  NeighbourList list(NeighbourList::Listing::each_pair_once, 0);
  list.update(structure, range);
  Contact closest{range};
  list.for_each_pair([&](int i, int j, const Vec3& vector, double /*weight*/) {
    if (vector.squaredNorm() < square(closest.distance)) closest = {vector.norm(), std::min(i, j), std::max(i, j)};
  });
  return closest;
}

Eigen::MatrixXd closest_by_elements(const Structure& structure, double range, const Symmetry* symmetry) {
  NeighbourList list(NeighbourList::Listing::each_pair_once, 0);
  list.update(structure, range, symmetry);
  Eigen::MatrixXd squared = Eigen::MatrixXd::Constant(list.species_count(), list.species_count(), range * range);
  list.for_each_pair([&](int i, int j, const Vec3& vector, double /*weight*/) {
    double& least = squared(list.species_of(i), list.species_of(j));
    least = std::min(least, vector.squaredNorm());
  });
  return squared.cwiseMin(squared.transpose()).cwiseSqrt();
}

}  // namespace druse
