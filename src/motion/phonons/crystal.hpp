#pragma once

#include "crystal/space_group.hpp"

namespace druse::phonons {

/// What vibrates: a primitive cell with its symmetry made exact, in the frame of the structure that it came from.
/// Wave vectors are fractional on its reciprocal axes.
struct Crystal {
  static constexpr int most_atoms = 500;

  Structure cell;
  std::vector<Operation> operations;
  GroupSetting group;
  IntMat3 conventional_axes;  ///< in units of the primitive ones, as columns
  IntMat3 given_axes;

  /// With the symmetry that it has to within 0.001 Å.
  static Crystal of(const Structure& structure);

  /// In 1/Å, with the 2π.
  [[nodiscard]] Vec3 cartesian(const Vec3& wave_vector) const;
};

}  // namespace druse::phonons
