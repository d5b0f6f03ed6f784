#include "search/guide/niche.hpp"

#include <algorithm>
#include <cmath>

#include "crystal/neighbours.hpp"

namespace druse {

Niche niche_of(const Structure& structure) {
  constexpr double shell = 1.25;  // of an atom's shortest bond
  NeighbourList list(NeighbourList::Listing::all_around_each_centre, 0);
  list.update(structure, 1.6 * structure.mean_spacing());
  std::vector<double> shortest(structure.size(), std::numeric_limits<double>::infinity());
  list.for_each_pair([&](int i, int /*j*/, const Vec3& vector, double /*weight*/) {
    shortest[i] = std::min(shortest[i], vector.norm());
  });
  Niche niche(list.species_count());
  list.for_each_pair([&](int i, int /*j*/, const Vec3& vector, double /*weight*/) {
    if (vector.norm() < shell * shortest[i]) ++niche[list.species_of(i)];
  });
  for (int species = 0; species < list.species_count(); ++species)
    niche[species] = static_cast<int>(std::lround(1.0 * niche[species] / list.atoms_of(species)));
  return niche;
}

}  // namespace druse
