#include "crystal/structure.hpp"

#include <algorithm>

#include "crystal/lattice.hpp"

namespace druse {
Composition Structure::composition() const {
  Composition found;
  for (const Element element : elements) ++found.counts[element];
  return found;
}

bool Structure::is_finite() const {
  return lattice.allFinite() && std::ranges::all_of(fractional, [](const Vec3& f) { return f.allFinite(); });
}

Structure supercell(const Structure& structure, const IntMat3& multiple) {
  const Mat3 to_new = multiple.cast<double>().inverse();
  const auto points = lattice_points_in(multiple);
  Structure larger;
  larger.lattice = structure.lattice * multiple.cast<double>();
  for (int atom = 0; atom < structure.size(); ++atom) {
    for (const Vec3& point : points) {
      larger.add(structure.elements[atom], wrapped(to_new * structure.fractional[atom] + point));
    }
  }
  return larger;
}

Structure in_reduced_cell(const Structure& structure) {
  return supercell(structure, rounded(reducing_change(structure.lattice)));
}

Structure with_right_handed_axes(Structure structure) {
  if (structure.lattice.determinant() > 0) return structure;
  structure.lattice = -structure.lattice;
  for (Vec3& position : structure.fractional) position = wrapped(-position);
  return structure;
}

}  // namespace druse
