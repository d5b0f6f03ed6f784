#pragma once

#include <vector>

#include "crystal/symmetry.hpp"

namespace druse {

/// The partial radial distribution functions g_ab(r) - 1 of a crystal, weighted by concentration and scaled to unit
/// length. r is in units of the mean spacing (V/N)^(1/3), so neither the choice of cell nor its volume matters.
struct Fingerprint {
  /// Structures closer than this are the same.
  static constexpr double usual_tolerance = 0.001;

  std::vector<float> values;

  static Fingerprint of(const Structure& structure, const Symmetry* symmetry = nullptr);
};

/// (1 - cos) / 2, from 0 to 1, for fingerprints of the same elements.
double distance(const Fingerprint& a, const Fingerprint& b);

}  // namespace druse
