#include "engines/dft/core_overlap.hpp"

#include <algorithm>
#include <ranges>

#include "base/units.hpp"
#include "crystal/atom_sizes.hpp"
#include "crystal/neighbours.hpp"

namespace druse {
namespace {

constexpr double most_soft_overlap = 0.33;
constexpr double shortest_bond = 0.9;  // of the usual contact
constexpr double usual_neighbours = 4;

// Of the volume at zero pressure. Below these, the shells that the soft set freezes take part in bonding. That volume
// is only an estimate, so a structure's own gets more room.
constexpr double least_expected_volume = 0.72;
constexpr double least_given_volume = 0.55;

}  // namespace

CoreOverlap largest_core_overlap(const Structure& structure, const std::map<Element, double>& radii) {
  if (radii.empty()) return {};
  NeighbourList pairs(NeighbourList::Listing::each_pair_once, 0);
  pairs.update(structure, 2 * std::ranges::max(radii | std::views::values));
  std::vector<double> sums(structure.size());
  pairs.for_each_pair([&](int i, int j, const Vec3& vector, double weight) {
    const auto a = radii.find(structure.elements[i]);
    const auto b = radii.find(structure.elements[j]);
    if (a == radii.end() || b == radii.end()) return;
    for (const int atom : {i, j})
      sums[atom] += weight * std::pow(std::max(0.0, 1 - vector.norm() / (a->second + b->second)), 4);
  });
  const auto worst = std::ranges::max_element(sums);
  return {std::pow(*worst, 0.25), structure.elements[worst - sums.begin()]};
}

bool soft_set_serves(const Purpose& purpose) {
  const Composition& composition = purpose.composition;
  std::map<Element, double> radii;
  for (const Element element : composition.elements()) {
    if (const auto recipe = Recipe::of(element, PseudoSet::soft)) radii[element] = recipe->core_radius() * units::bohr;
  }
  const double relaxed_volume = estimated_volume_per_atom(composition, 0);
  const double compression = estimated_volume_per_atom(composition, purpose.pressure) / relaxed_volume;
  if (compression < least_expected_volume) return false;
  if (purpose.structure != nullptr) {
    return purpose.structure->volume_per_atom() > least_given_volume * relaxed_volume &&
           largest_core_overlap(*purpose.structure, radii).overlap < most_soft_overlap;
  }
  for (const auto& [a, radius_a] : radii) {
    for (const auto& [b, radius_b] : radii) {
      const double bond = shortest_bond * estimated_contact(composition, a, b) * std::cbrt(compression);
      if (std::pow(usual_neighbours, 0.25) * (1 - bond / (radius_a + radius_b)) > most_soft_overlap) return false;
    }
  }
  return true;
}

}  // namespace druse
