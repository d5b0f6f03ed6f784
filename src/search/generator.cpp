#include "search/generator.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "crystal/lattice.hpp"
#include "search/site_choice.hpp"

namespace druse {
namespace {

constexpr double largest_growth = 1.5;

/// A conventional cell of the group's crystal system, of any volume.
CellParameters random_cell(int group, Random& random) {
  const double spread = random.uniform(0.1, 0.7);
  CellParameters cell{(spread * random.normal_vector()).array().exp(), Vec3::Constant(90)};
  if (group <= 2) {
    cell.angles = Vec3{random.uniform(70, 110), random.uniform(70, 110), random.uniform(70, 110)};
  } else if (group <= 15) {
    cell.angles[1] = random.uniform(90, 125);
  } else if (group >= 195) {
    cell.lengths.setOnes();
  } else if (group >= 75) {
    cell.lengths[1] = cell.lengths[0];
    if (group >= 143) cell.angles[2] = 120;
  }
  return cell;
}

class Placer {
 public:
  Placer(const Mat3& lattice, const Packing& packing)
      : packing_(packing), images_(lattice, packing.least_distances.maxCoeff()) {
    structure_.lattice = lattice;
  }

  [[nodiscard]] bool has_room() const {
    return images_.shortest_vector() >= packing_.least_distances.diagonal().maxCoeff();
  }

  bool place(const SiteChooser::Orbit& orbit, Random& random) {
    constexpr std::array tries_by_freedom = {1, 12, 30, 60};
    const WyckoffPosition& position = *orbit.position;
    const int species = packing_.species_of(orbit.element);
    for (int attempt = 0; attempt < tries_by_freedom[position.freedom] * (1 + structure_.size() / 100); ++attempt) {
      const Vec3 site = position.origin + position.directions * random.uniform_vector();
      if (!is_clear(site, species, position)) continue;
      for (const Operation& operation : position.images) {
        structure_.add(orbit.element, wrapped(operation(site)));
        species_.push_back(species);
      }
      return true;
    }
    return false;
  }

  Structure take() { return std::move(structure_); }

 private:
  /// What is there has the symmetry, so one atom of the new orbit speaks for all.
  [[nodiscard]] bool is_clear(const Vec3& site, int species, const WyckoffPosition& position) const {
    const auto is_far = [&](const Vec3& other, int other_species) {
      return images_.distance_squared(other - site) >= square(packing_.least_distances(other_species, species));
    };
    for (int i = 1; i < position.multiplicity(); ++i) {
      if (!is_far(position.images[i](site), species)) return false;
    }
    for (int atom = 0; atom < structure_.size(); ++atom) {
      if (!is_far(structure_.fractional[atom], species_[atom])) return false;
    }
    return true;
  }

  const Packing& packing_;
  NearestImage images_;
  Structure structure_;
  std::vector<int> species_;
};

}  // namespace

std::vector<int> possible_groups(const Composition& composition, std::vector<int> groups) {
  if (groups.empty()) {
    groups.resize(space_groups);
    std::iota(groups.begin(), groups.end(), 1);
  }
  std::erase_if(groups,
                [&](int number) { return !SiteChooser(PrimitiveGroup::get(number), composition).is_possible(); });
  return groups;
}

std::optional<Structure> random_structure(const Composition& composition, const PrimitiveGroup& group,
                                          const Packing& packing, Random& random, int attempts) {
  const SiteChooser chooser(group, composition);
  std::vector<SiteChooser::Orbit> orbits;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    // A choice of sites gets a few cells, or those that are easy to pack would crowd out the rest.
    if (attempt % 3 == 0 || orbits.empty()) {
      orbits = chooser.draw(random);
      // The least free go first, and then the bulkiest.
      std::ranges::stable_sort(orbits, {}, [&](const SiteChooser::Orbit& orbit) {
        const int species = packing.species_of(orbit.element);
        return std::pair(orbit.position->freedom, -packing.least_distances(species, species));
      });
      if (orbits.empty()) continue;
    }
    const double growth = std::pow(largest_growth, square(1.0 * attempt / attempts));
    Mat3 lattice = lattice_from(random_cell(group.number, random)) * group.axes;
    lattice *= std::cbrt(growth * packing.volume_per_atom * composition.atoms() / lattice.determinant());
    Placer placer(lattice, packing);
    if (placer.has_room() &&
        std::ranges::all_of(orbits, [&](const auto& orbit) { return placer.place(orbit, random); })) {
      return placer.take();
    }
  }
  return std::nullopt;
}

}  // namespace druse
