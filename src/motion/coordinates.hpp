#pragma once

#include <vector>

#include "engines/engine.hpp"

namespace druse {

/// The degrees of freedom that a symmetry leaves a structure: displacements of each orbit in Å, and then strains.
///   fractional = start + moves * q,  lattice = (1 + sum_k e_k strain_k) * start.
class Coordinates {
 public:
  struct AtomFreedom {
    int first;  ///< its orbit's first coordinate
    int count;
    Mat3 moves;  ///< a column of fractional displacement for each coordinate; the rest are zero
  };

  /// The symmetry must outlive this. Pinned atoms need the trivial symmetry.
  Coordinates(const Structure& start, const Symmetry& symmetry, bool is_cell_fixed);

  [[nodiscard]] int size() const { return atom_coordinates_ + static_cast<int>(strains_.size()); }
  [[nodiscard]] int atom_coordinates() const { return atom_coordinates_; }
  [[nodiscard]] const Symmetry& symmetry() const { return symmetry_; }
  [[nodiscard]] const AtomFreedom& freedom_of(int atom) const { return freedoms_[atom]; }
  [[nodiscard]] const std::vector<Mat3>& strains() const { return strains_; }

  /// What takes a vector of this lattice back to the starting one.
  [[nodiscard]] Mat3 undoing(const Mat3& lattice) const { return start_.lattice * lattice.inverse(); }

  /// `structure` must be a copy of the start, in any state.
  void place(const Eigen::VectorXd& x, Structure& structure) const;

  /// Of the enthalpy.
  void gradient(const Structure& structure, const Evaluation& evaluation, double pressure,
                Eigen::VectorXd& gradient) const;

  struct Extent {
    double atoms;  ///< the largest on any atom
    double cell;   ///< the largest component
  };

  /// The displacement in Å and the strain of a step.
  [[nodiscard]] Extent extent_of(const Eigen::VectorXd& step) const;

  /// The force and the stress that are left along the free directions.
  [[nodiscard]] Extent residual(const Structure& structure, const Evaluation& evaluation, double pressure) const;

 private:
  [[nodiscard]] Mat3 strain_in(const Eigen::VectorXd& x) const;

  Structure start_;
  const Symmetry& symmetry_;
  std::vector<AtomFreedom> freedoms_;
  std::vector<Mat3> strains_;
  int atom_coordinates_ = 0;
};

}  // namespace druse
