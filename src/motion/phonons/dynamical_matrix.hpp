#pragma once

#include "motion/phonons/force_constants.hpp"

namespace druse::phonons {

/// D_ab(q) = sum over lattice vectors T of Φ(a, b + T) exp(2πi q·T) / sqrt(m_a m_b). Each force constant belongs to the
/// image of its pair that is nearest in the supercell, or in equal shares to those that are equally near.
///
/// Frequencies are in THz, rising, and negative if they are imaginary.
class DynamicalMatrix {
 public:
  struct Modes {
    Eigen::VectorXd frequencies;

    /// As columns. Atom a of cell T moves by the real part of its three entries times exp(2πi q·T).
    Eigen::MatrixXcd motions;
  };

  /// With the masses of the primitive cell's atoms, in u.
  DynamicalMatrix(const Supercell& supercell, const ForceConstants& constants, std::vector<double> masses);

  [[nodiscard]] Eigen::VectorXd frequencies(const Vec3& q) const;
  [[nodiscard]] Modes modes(const Vec3& q) const;

  /// Whether the forces die out within half the supercell's width, so that nothing is interpolated.
  [[nodiscard]] bool is_exact_everywhere() const { return is_exact_everywhere_; }

 private:
  struct Term {
    int a, b, translation;
    Mat3 block;
  };

  [[nodiscard]] Eigen::MatrixXcd lower_triangle(const Vec3& q) const;

  std::vector<double> masses_;
  std::vector<Vec3> translations_;
  std::vector<Term> terms_;
  bool is_exact_everywhere_ = false;
};

}  // namespace druse::phonons
