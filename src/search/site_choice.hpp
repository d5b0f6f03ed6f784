#pragma once

#include <vector>

#include "base/random.hpp"
#include "crystal/wyckoff.hpp"

namespace druse {

/// Deals the atoms of a primitive cell to the Wyckoff positions of a group. A position with no freedom holds one
/// orbit; the others hold any number.
class SiteChooser {
 public:
  struct Orbit {
    Element element;
    const WyckoffPosition* position;
  };

  SiteChooser(const PrimitiveGroup& group, const Composition& composition);

  /// Whether there is any way to do it.
  [[nodiscard]] bool is_possible() const;

  /// A random way, or none if the draw ran into a dead end.
  [[nodiscard]] std::vector<Orbit> draw(Random& random) const;

 private:
  /// How many fixed points of each multiplicity are unoccupied.
  using Vacancies = std::vector<int>;

  /// Calls visit(vacancies left) for each way to place this many atoms, until it returns true.
  template <class Visit>
  bool any_way(int atoms, Vacancies& vacancies, std::size_t kind, const Visit& visit) const;

  [[nodiscard]] int kind_of(const WyckoffPosition& position) const;

  const PrimitiveGroup& group_;
  std::vector<std::pair<Element, int>> counts_;
  std::vector<bool> fills_free_positions_;  ///< for each number of atoms
  std::vector<int> fixed_multiplicities_;
  Vacancies all_vacant_;
};

}  // namespace druse
