#include "engines/dft/cell.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/units.hpp"
#include "crystal/symmetry_finder.hpp"

namespace druse {
namespace {

constexpr double exact_symmetry_tolerance = 2e-5;  // bohr

double starting_moment(const Method& method, Element element, int atom) {
  if (method.spins == 1) return 0;
  return method.moments_by_atom.empty() ? method.moments_by_element.at(element) : method.moments_by_atom[atom];
}

}  // namespace

Cell::Cell(const Structure& given, const Mat3& change, const Method& method,
           std::span<const std::uint8_t> reversed_spins) {
  if (!method.moments_by_atom.empty() && std::ssize(method.moments_by_atom) != given.size())
    fail("moments lists {} atoms, but the structure has {}", method.moments_by_atom.size(), given.size());
  structure.lattice = given.lattice * change / units::bohr;
  volume = structure.volume();
  const Mat3 to_own_axes = change.inverse();
  for (const Species& species : method.species) {
    Kind kind{&species, atoms(), {}};
    for (int atom = 0; atom < given.size(); ++atom) {
      if (given.elements[atom] != species.element) continue;
      kind.positions.push_back(wrapped(to_own_axes * given.fractional[atom]));
      structure.add(species.element, kind.positions.back());
      given_index.push_back(atom);
      moments.push_back(starting_moment(method, species.element, atom));
      if (!reversed_spins.empty() && reversed_spins[atom] != 0) moments.back() *= -1;
      if (std::abs(moments.back()) > species.valence) {
        fail("a moment of {} is more than the {} valence electrons of {} can give", moments.back(), species.valence,
             species.element.symbol());
      }
      electrons += species.valence;
    }
    if (!kind.positions.empty()) kinds.push_back(std::move(kind));
  }
  if (atoms() != given.size()) fail("the engine has no pseudopotential for some of {}", given.composition().formula());
}

Structure labelled_by_moment(Structure structure, std::span<const double> moments) {
  std::map<std::pair<Element, double>, int> labels;
  for (int atom = 0; atom < std::ssize(moments); ++atom) {
    const int label =
        labels.emplace(std::pair(structure.elements.at(atom), moments[atom]), labels.size()).first->second;
    if (label >= Element::heaviest) fail("moments has over {} different values", Element::heaviest);
    structure.elements[atom] = Element(label + 1);
  }
  return structure;
}

std::vector<Operation> Cell::find_operations() const {
  return FoundSymmetry(labelled_by_moment(structure, moments), exact_symmetry_tolerance).operations();
}

}  // namespace druse
