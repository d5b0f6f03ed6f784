#pragma once

#include "engines/dft/cell.hpp"

namespace druse {

/// A density or a potential, f(r) = sum_G f(G) exp(i G.r), with a row for each wave and a column for each spin.
using Field = Eigen::MatrixXcd;

/// The half sphere of waves, out to twice the orbitals' reach, that holds densities and potentials. G = 0 is first.
class DensityBasis {
 public:
  DensityBasis(const Cell& cell, double orbital_cutoff, Team& team);

  const Cell& cell;
  PlaneWaves waves;
  Eigen::Matrix3Xd vectors;
  Eigen::ArrayXd lengths;
  Eigen::ArrayXd multiplicities;
  Eigen::ArrayXd coulomb;              ///< 4 pi / G^2, and 0 at G = 0
  Eigen::MatrixXcd structure_factors;  ///< sum over the atoms of each kind of exp(-i G.r)

  [[nodiscard]] int size() const { return waves.size(); }

  /// Brings the structure factors up to date, after the cell's atoms have moved.
  void follow_atoms();

  /// The sum over the atoms of a function, which has a column for each kind.
  [[nodiscard]] Eigen::VectorXcd over_atoms(const Eigen::ArrayXXd& forms) const;

  /// The integral of a b over the cell, summed over the columns.
  [[nodiscard]] double integral(const Eigen::Ref<const Field>& a, const Eigen::Ref<const Field>& b) const;

  /// The sum over the whole sphere of weight G G^T.
  [[nodiscard]] Mat3 second_moment(const Eigen::ArrayXd& weights) const;

  [[nodiscard]] Eigen::ArrayXd values_of(const FormFactor& form) const;
  [[nodiscard]] Eigen::ArrayXd slopes_of(const FormFactor& form) const;

  /// Free atoms laid over one another, with these moments if there are two spins.
  [[nodiscard]] Field atomic_density(int spins) const;

  /// The gradient on each atom of an energy that changes by the sum over the whole sphere of slope* d(structure
  /// factor).
  [[nodiscard]] std::vector<Vec3> gradient_from(const Eigen::MatrixXcd& slopes) const;

 private:
  [[nodiscard]] Eigen::VectorXcd weighted_structure_factor(const Cell::Kind& kind,
                                                           std::span<const double> weights) const;

  Team& team_;
  std::pair<IntVec3, IntVec3> bounds_;
};

}  // namespace druse
