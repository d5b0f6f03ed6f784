#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "crystal/element.hpp"

namespace druse {

/// The most atoms in any structure.
inline constexpr int most_atoms = 1'000'000;

/// Numbers of atoms, in order of atomic number, so that the order in which they were written never matters.
struct Composition {
  std::map<Element, int> counts;

  /// Reads "Mg4Al8O16", "Ca(OH)2", "Ti O2" or "TiO₂".
  static Composition parse(std::string_view formula);

  [[nodiscard]] int atoms() const;
  [[nodiscard]] std::vector<Element> elements() const;
  [[nodiscard]] int formula_units() const;

  /// The same proportions with this many formula units.
  [[nodiscard]] Composition with_units(int units) const;

  /// The elements in order of electronegativity, as chemists write them.
  [[nodiscard]] std::vector<Element> written_order() const;
  [[nodiscard]] std::string formula() const;

  bool operator==(const Composition&) const = default;
};

}  // namespace druse
