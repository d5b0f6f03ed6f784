#pragma once

#include <vector>

#include "crystal/structure.hpp"

namespace druse {

/// A kind of bonding: the mean coordination number of each element, rounded. Countless packings of one chain or one
/// molecule can fill a model's list of minima, and hide a kind that it has never been shown.
using Niche = std::vector<int>;

Niche niche_of(const Structure& structure);

}  // namespace druse
