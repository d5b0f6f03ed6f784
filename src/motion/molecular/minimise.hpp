#pragma once

#include <functional>

#include "engines/molecular/bonded/lincs.hpp"
#include "engines/molecular/molecular_field.hpp"

namespace druse::molecular {

struct MinimumSought {
  double force;       ///< the largest that may be left on an atom, beside those of constraints
  double first_move;  ///< the farthest that any atom goes in the first step
  std::int64_t most_steps;
};

struct Descent {
  Configuration configuration;
  std::int64_t steps = 0;  ///< tried ones too
  double energy = 0;
  double largest_force = 0;
  int atom = 0;  ///< that has it
};

/// L-BFGS in a fixed box, along the constraints, with a bound on each atom's move. It also ends where single precision
/// allows no further fall. `passed` is shown each step that is taken.
Descent minimise(const Model& model, const LincsSettings& lincs, const MinimumSought& sought, Team& team,
                 const Placement& placement, const std::function<void(const Descent&)>& passed);

}  // namespace druse::molecular
