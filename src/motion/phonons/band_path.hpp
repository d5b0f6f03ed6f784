#pragma once

#include <string>

#include "motion/phonons/crystal.hpp"

namespace druse::phonons {

struct PathPoint {
  Vec3 q;
  double distance;   ///< along the path, in 1/Å with the 2π. Where the path jumps, two points share one.
  std::string name;  ///< if it is a special point
};

/// About so many points on straight lines between the special points of the crystal's Bravais lattice.
std::vector<PathPoint> band_path(const Crystal& crystal, int points);

}  // namespace druse::phonons
