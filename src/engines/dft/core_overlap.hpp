#pragma once

#include <map>

#include "engines/engine.hpp"
#include "pseudo/generator/recipe.hpp"

// Two cores of radii a and b at a distance d overlap by 1 - d / (a + b). An atom's overlap is the 4-norm of that over
// its neighbours, so that one short bond counts like twelve that are half as deep.
namespace druse {

/// Past this, a potential no longer describes its atom.
inline constexpr double most_core_overlap = 0.4;

struct CoreOverlap {
  double overlap = 0;
  Element element;
};

/// Of the atom where it is largest. Radii are in Å; elements without one are passed over.
CoreOverlap largest_core_overlap(const Structure& structure, const std::map<Element, double>& radii);

/// Whether the soft potentials will do: for the structure if there is one, and for what is to be expected of the
/// composition at the pressure.
bool soft_set_serves(const Purpose& purpose);

}  // namespace druse
