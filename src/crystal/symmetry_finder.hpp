#pragma once

#include <vector>

#include "crystal/symmetry.hpp"

namespace druse {

/// The tolerance, in Å, at which space groups are reported.
inline constexpr double usual_symmetry_tolerance = 0.01;

/// The smallest cell, reduced, in the frame of the structure, with equivalent atoms averaged.
Structure primitive_cell(const Structure& structure, double tolerance);

/// The symmetry that a structure has to within a distance. The work is linear in the number of atoms.
class FoundSymmetry {
 public:
  FoundSymmetry(const Structure& structure, double tolerance);

  [[nodiscard]] int space_group() const { return space_group_; }

  [[nodiscard]] const Structure& primitive() const { return primitive_; }
  [[nodiscard]] const std::vector<Operation>& primitive_operations() const { return operations_; }

  /// The operations of the cell as it was given, with its pure translations.
  [[nodiscard]] std::vector<Operation> operations() const;

  /// The primitive cell, made exactly symmetric.
  [[nodiscard]] SymmetricStructure ideal_primitive() const {
    return made_symmetric(primitive_, operations_, tolerance_);
  }

 private:
  Mat3 given_lattice_;
  double tolerance_;
  Structure primitive_;
  std::vector<Operation> operations_;
  int space_group_ = 0;
};

inline int find_space_group(const Structure& structure, double tolerance = usual_symmetry_tolerance) {
  return FoundSymmetry(structure, tolerance).space_group();
}

}  // namespace druse
