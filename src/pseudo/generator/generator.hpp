#pragma once

#include "pseudo/generator/recipe.hpp"
#include "pseudo/pseudopotential.hpp"

namespace druse {

/// Raised whenever the same recipe would give another potential.
inline constexpr int generator_version = 1;

struct GeneratedPotential {
  Pseudopotential potential;
  Atom atom;

  /// For each l, the largest error in a level of the atom between hard walls.
  std::vector<double> level_errors;
};

/// An optimised norm-conserving Vanderbilt potential. Throws if it has a ghost state or scatters wrongly.
GeneratedPotential generate_potential(const Recipe& recipe, Functional functional);

}  // namespace druse
