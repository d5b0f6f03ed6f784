#pragma once

#include "base/table.hpp"
#include "pseudo/generator/recipe.hpp"
#include "pseudo/pseudopotential.hpp"

namespace druse {

struct FoundPseudopotential {
  Pseudopotential potential;
  Document identity;       ///< its origin, and what changes whenever the potential does
  double core_radius = 0;  ///< if it is known
};

/// The potential that a `pseudo` setting gives an element. The setting is the name of a set, "gth", a folder of UPF
/// files, one such file, or a table of those by element. Druse's own potentials are made for the functional, and are of
/// no softer set than `softest`.
FoundPseudopotential find_pseudopotential(const Table& setting, Element element, Functional functional,
                                          PseudoSet softest);

}  // namespace druse
