#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "base/algebra.hpp"
#include "crystal/composition.hpp"

namespace druse {

/// A periodic arrangement of atoms.
struct Structure {
  Mat3 lattice = Mat3::Identity();  ///< columns are a, b, c, in Å
  std::vector<Element> elements;
  std::vector<Vec3> fractional;

  /// For each atom, the fractional coordinates that a relaxation must not change. Empty if all are free.
  std::vector<std::array<bool, 3>> pinned;

  [[nodiscard]] int size() const { return static_cast<int>(elements.size()); }
  [[nodiscard]] double volume() const { return std::abs(lattice.determinant()); }
  [[nodiscard]] double volume_per_atom() const { return volume() / size(); }
  [[nodiscard]] double mean_spacing() const { return std::cbrt(volume_per_atom()); }
  [[nodiscard]] Vec3 position(int atom) const { return lattice * fractional[atom]; }
  [[nodiscard]] Composition composition() const;
  [[nodiscard]] bool is_finite() const;

  void add(Element element, const Vec3& fractional_position) {
    elements.push_back(element);
    fractional.push_back(fractional_position);
  }

  void scale_to(double new_volume_per_atom) { lattice *= std::cbrt(new_volume_per_atom / volume_per_atom()); }
};

/// The same crystal on the lattice `structure.lattice * multiple`.
Structure supercell(const Structure& structure, const IntMat3& multiple);

/// The same crystal in its most compact cell, with the atoms inside it.
Structure in_reduced_cell(const Structure& structure);

/// The same crystal, of the same hand, on axes that lengths and angles alone can describe.
Structure with_right_handed_axes(Structure structure);

}  // namespace druse
