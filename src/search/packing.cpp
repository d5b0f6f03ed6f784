#include "search/packing.hpp"

#include <algorithm>
#include <cmath>

#include "crystal/atom_sizes.hpp"
#include "crystal/contacts.hpp"
#include "crystal/element_table.hpp"
#include "crystal/neighbours.hpp"

namespace druse {
namespace {

constexpr double share_of_contact = 0.75;

/// Random placement jams long before spheres are close-packed. This shrinks the distances until the volume that the
/// atoms exclude from each other leaves room.
void leave_room(Packing& packing, const Composition& composition, double most_crowding) {
  Eigen::VectorXd shares(packing.elements.size());
  for (const auto& [element, count] : composition.counts)
    shares[packing.species_of(element)] = 1.0 * count / composition.atoms();
  const double crowding =
      shares.dot(packing.least_distances.array().cube().matrix().lazyProduct(shares)) / packing.volume_per_atom;
  packing.least_distances *= std::min(1.0, std::cbrt(most_crowding / crowding));
}

}  // namespace

int Packing::species_of(Element element) const {
  return static_cast<int>(std::ranges::find(elements, element) - elements.begin());
}

void PackingSettings::declare(Settings& settings) {
  settings
      .add("volume", &volume,
           "Å³ for each atom of a random structure. By default it follows from the elements and the pressure.")
      .range(0.1, 1e4);
  settings
      .add("min_distances", &min_distances,
           "How close atoms of a random structure may be, in Å: `{ \"Ti-O\" = 1.6 }`, or `Ti-O=1.6` after the flag.")
      .keyed();
}

void PackingSettings::check(const Composition& composition) const {
  for (const auto& [pair, entry] : by_element_pair(min_distances)) {
    if (!composition.counts.contains(pair.first) || !composition.counts.contains(pair.second))
      entry.fail("this pair is not in the formula");
  }
}

Packing PackingSettings::overridden(Packing packing) const {
  for (const auto& [pair, entry] : by_element_pair(min_distances)) {
    const int a = packing.species_of(pair.first);
    const int b = packing.species_of(pair.second);
    if (std::max(a, b) == std::ssize(packing.elements)) continue;
    const double distance = read_quantity(entry, Quantity::length);
    if (distance < 0.1 || distance > 10) entry.fail("use a distance from 0.1 to 10 Å");
    packing.least_distances(a, b) = packing.least_distances(b, a) = distance;
  }
  return packing;
}

Packing PackingSettings::estimate(const Composition& composition, double pressure) const {
  Packing packing{composition.elements(), volume.value_or(estimated_volume_per_atom(composition, pressure)), {}};
  const auto species = std::ssize(packing.elements);
  const double compression =
      std::min(1.0, std::cbrt(packing.volume_per_atom / estimated_volume_per_atom(composition, 0)));
  packing.least_distances.resize(species, species);
  for (int a = 0; a < species; ++a) {
    for (int b = 0; b < species; ++b) {
      packing.least_distances(a, b) =
          share_of_contact * compression * estimated_contact(composition, packing.elements[a], packing.elements[b]);
    }
  }
  leave_room(packing, composition, 0.55);
  return overridden(packing);
}

Packing PackingSettings::learn_from(const Structure& structure) const {
  const Composition composition = structure.composition();
  Packing packing{composition.elements(), volume.value_or(structure.volume_per_atom()), {}};
  // Elements that happen to be far apart in this structure may be closer in a better one.
  packing.least_distances = 0.85 * closest_by_elements(structure, 1.5 * structure.mean_spacing());
  leave_room(packing, composition, 0.7);
  return overridden(packing);
}

double push_apart(Structure& structure, const Symmetry& symmetry, const Packing& packing, int rounds) {
  NeighbourList list(NeighbourList::Listing::each_pair_once, 0.8);
  const Mat3 inverse = structure.lattice.inverse();
  std::vector<Vec3> moves;
  for (int round = 0;; ++round) {
    list.update(structure, packing.least_distances.maxCoeff(), &symmetry);
    moves.assign(structure.size(), Vec3::Zero());
    double worst = 0;
    list.for_each_pair([&](int i, int j, const Vec3& vector, double weight) {
      const double least = packing.least_distances(list.species_of(i), list.species_of(j));
      if (vector.squaredNorm() >= least * least) return;
      const double distance = std::max(vector.norm(), 1e-6);
      worst = std::max(worst, 1 - distance / least);
      const Vec3 move = 0.5 * weight * (1.05 * least / distance - 1) * vector;
      moves[i] -= move;
      moves[j] += move;
    });
    if (worst < 0.02 || round == rounds) return worst;
    symmetry.symmetrise(structure.lattice, moves);
    for (int atom = 0; atom < structure.size(); ++atom) structure.fractional[atom] += inverse * moves[atom];
  }
}

}  // namespace druse
