#include "motion/phonons/crystal.hpp"

#include <numbers>

#include "base/error.hpp"
#include "crystal/symmetry_finder.hpp"

namespace druse::phonons {

Crystal Crystal::of(const Structure& structure) {
  const FoundSymmetry found(structure, 1e-3);
  if (found.primitive().size() > most_atoms)
    fail("the primitive cell has {} atoms, and the limit for phonons is {}", found.primitive().size(), most_atoms);
  // Once the atoms are in place, the translations come out exact too.
  const FoundSymmetry exact(found.ideal_primitive().structure, 1e-6);
  const StandardCell standard = standard_cell(exact.primitive(), exact.primitive_operations());
  return {exact.primitive(), exact.primitive_operations(), standard.setting, standard.multiple,
          rounded(exact.primitive().lattice.inverse() * structure.lattice)};
}

Vec3 Crystal::cartesian(const Vec3& wave_vector) const {
  return 2 * std::numbers::pi * cell.lattice.inverse().transpose() * wave_vector;
}

}  // namespace druse::phonons
