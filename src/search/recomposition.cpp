#include <numeric>

#include "crystal/atom_sizes.hpp"
#include "crystal/lattice.hpp"
#include "search/operators.hpp"

namespace druse {
namespace {

constexpr int places_tried = 60;

Vec3 hole_in(const Structure& structure, Random& random) {
  const NearestImage images(structure.lattice, 2 * structure.mean_spacing());
  Vec3 best = Vec3::Zero();
  double most_room = 0;
  for (int attempt = 0; attempt < places_tried; ++attempt) {
    const Vec3 place = random.uniform_vector();
    double room = std::numeric_limits<double>::infinity();
    for (const Vec3& position : structure.fractional) room = std::min(room, images.distance_squared(place - position));
    if (room <= most_room) continue;
    most_room = room;
    best = place;
  }
  return best;
}

}  // namespace

Structure recomposed(const Structure& parent, const Composition& wanted, Random& random) {
  std::map<Element, int> room = wanted.counts;
  std::vector<int> order(parent.size());
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  Structure child{parent.lattice};
  std::vector<int> spare;
  for (const int atom : order) {
    if (room[parent.elements[atom]]-- > 0) {
      child.add(parent.elements[atom], parent.fractional[atom]);
    } else {
      spare.push_back(atom);
    }
  }
  std::vector<Element> lacking;
  for (const auto& [element, count] : room) lacking.insert(lacking.end(), std::max(count, 0), element);
  random.shuffle(lacking);
  for (const int atom : spare) {
    if (lacking.empty()) break;
    const auto nearest = std::ranges::min_element(lacking, {}, [&](Element element) {
      return std::abs(electronegativity(element) - electronegativity(parent.elements[atom]));
    });
    child.add(*nearest, parent.fractional[atom]);
    lacking.erase(nearest);
  }
  for (const Element element : lacking) child.add(element, hole_in(child, random));
  child.scale_to(parent.volume_per_atom() * estimated_volume_per_atom(wanted, 0) /
                 estimated_volume_per_atom(parent.composition(), 0));
  return child;
}

}  // namespace druse
