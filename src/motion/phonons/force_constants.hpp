#pragma once

#include "motion/phonons/displacements.hpp"

namespace druse::phonons {

/// Φ(a, j) = d²E / du_a du_j, in eV/Å², for each atom a of the primitive cell and each atom j of the supercell.
class ForceConstants {
 public:
  /// From the forces on all atoms of the supercell at each displacement. Residual forces cancel.
  ForceConstants(const Supercell& supercell, std::span<const Displacement> displacements,
                 std::span<const std::vector<Vec3>> forces);

  [[nodiscard]] const Mat3& operator()(int a, int j) const { return rows_[a][j]; }

 private:
  void impose_exchange_symmetry(const Supercell& supercell);
  void impose_sum_rule(const Supercell& supercell);

  std::vector<std::vector<Mat3>> rows_;
};

}  // namespace druse::phonons
