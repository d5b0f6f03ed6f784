#pragma once

#include <span>

#include "crystal/symmetry.hpp"

namespace druse {

/// The number of the space group with these operations, on a primitive cell with any axes and origin; 0 if they are
/// not one's.
int identify_group(std::span<const Operation> operations, const Mat3& lattice);

}  // namespace druse
