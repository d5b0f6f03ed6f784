#pragma once

#include <optional>

#include "crystal/structure.hpp"

namespace druse {

/// For an element that forms diatomic molecules: one on each site of an fcc lattice. Random samples never have so short
/// a bond, and the model would not learn of it.
std::optional<Structure> diatomic_crystal(const Composition& block, double volume_per_atom);

}  // namespace druse
