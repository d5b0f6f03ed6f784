#pragma once

#include <optional>
#include <vector>

#include "base/random.hpp"
#include "crystal/wyckoff.hpp"
#include "search/packing.hpp"

namespace druse {

/// Those of the groups (all 230, if none are given) whose primitive cell can hold exactly these atoms.
std::vector<int> possible_groups(const Composition& composition, std::vector<int> groups = {});

/// A random primitive cell of the group, with these atoms. If they will not fit, the cell grows by up to a half, and
/// after that there is no result.
std::optional<Structure> random_structure(const Composition& composition, const PrimitiveGroup& group,
                                          const Packing& packing, Random& random, int attempts);

}  // namespace druse
