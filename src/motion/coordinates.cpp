#include "motion/coordinates.hpp"

#include <algorithm>
#include <cmath>

namespace druse {
namespace {

/// Adds the part of a vector or tensor that an orthonormal basis does not span yet.
template <class T>
void extend_basis(std::vector<T>& basis, T item) {
  for (const T& known : basis) item -= known.cwiseProduct(item).sum() * known;
  if (item.norm() > 1e-3) basis.push_back(item.normalized());
}

Vec3 coordinates_of(const Coordinates::AtomFreedom& freedom, const Eigen::VectorXd& x) {
  Vec3 own = Vec3::Zero();
  for (int i = 0; i < freedom.count; ++i) own[i] = x[freedom.first + i];
  return own;
}

}  // namespace

Coordinates::Coordinates(const Structure& start, const Symmetry& symmetry, bool is_cell_fixed)
    : start_(start), symmetry_(symmetry) {
  const Mat3 inverse = start.lattice.inverse();
  std::vector<AtomFreedom> of_orbit;
  std::vector<Vec3> directions;
  for (const auto& orbit : symmetry.orbits()) {
    directions.clear();
    for (int axis = 0; axis < 3; ++axis) {
      const bool has_pins = !start.pinned.empty();
      if (has_pins && start.pinned[orbit.representative][axis]) continue;
      const Vec3 along = has_pins ? Vec3(start.lattice.col(axis).normalized()) : Vec3::Unit(axis);
      extend_basis<Vec3>(directions, start.lattice * (orbit.site_average * (inverse * along)));
    }
    AtomFreedom freedom{atom_coordinates_, 0, Mat3::Zero()};
    for (const Vec3& direction : directions) freedom.moves.col(freedom.count++) = inverse * direction;
    atom_coordinates_ += freedom.count;
    of_orbit.push_back(freedom);
  }
  for (int atom = 0; atom < start.size(); ++atom) {
    AtomFreedom& freedom = freedoms_.emplace_back(of_orbit[symmetry.orbit_of_atom()[atom]]);
    freedom.moves = symmetry.rotation_to(atom) * freedom.moves;
  }
  for (int i = 0; i < 3 && !is_cell_fixed; ++i) {
    for (int j = i; j < 3; ++j) {
      Mat3 strain = Mat3::Zero();
      strain(i, j) = strain(j, i) = 1;
      extend_basis<Mat3>(strains_, symmetry.symmetrised(start.lattice, strain));
    }
  }
}

Mat3 Coordinates::strain_in(const Eigen::VectorXd& x) const {
  Mat3 strain = Mat3::Zero();
  for (int k = 0; k < std::ssize(strains_); ++k) strain += x[atom_coordinates_ + k] * strains_[k];
  return strain;
}

void Coordinates::place(const Eigen::VectorXd& x, Structure& structure) const {
  structure.lattice = start_.lattice + strain_in(x) * start_.lattice;
  for (int atom = 0; atom < structure.size(); ++atom) {
    structure.fractional[atom] = start_.fractional[atom] + freedoms_[atom].moves * coordinates_of(freedoms_[atom], x);
  }
}

void Coordinates::gradient(const Structure& structure, const Evaluation& evaluation, double pressure,
                           Eigen::VectorXd& gradient) const {
  gradient.resize(size());
  for (const auto& orbit : symmetry_.orbits()) {
    const AtomFreedom& freedom = freedoms_[orbit.representative];
    const Vec3 along =
        freedom.moves.transpose() * (structure.lattice.transpose() * evaluation.forces[orbit.representative]);
    for (int i = 0; i < freedom.count; ++i) gradient[freedom.first + i] = -orbit.size * along[i];
  }
  const Mat3 by_strain =
      structure.volume() * (evaluation.stress + pressure * Mat3::Identity()) * undoing(structure.lattice).transpose();
  for (int k = 0; k < std::ssize(strains_); ++k)
    gradient[atom_coordinates_ + k] = by_strain.cwiseProduct(strains_[k]).sum();
}

Coordinates::Extent Coordinates::extent_of(const Eigen::VectorXd& step) const {
  double furthest = 0;
  for (const auto& orbit : symmetry_.orbits()) {
    furthest = std::max(furthest, coordinates_of(freedoms_[orbit.representative], step).squaredNorm());
  }
  return {std::sqrt(furthest), strain_in(step).cwiseAbs().maxCoeff()};
}

Coordinates::Extent Coordinates::residual(const Structure& structure, const Evaluation& evaluation,
                                          double pressure) const {
  double strongest = 0;
  for (const auto& orbit : symmetry_.orbits()) {
    Vec3 force = evaluation.forces[orbit.representative];
    if (!structure.pinned.empty())
      force = (structure.lattice * freedoms_[orbit.representative].moves).transpose() * force;
    strongest = std::max(strongest, force.squaredNorm());
  }
  return {std::sqrt(strongest),
          strains_.empty() ? 0 : (evaluation.stress + pressure * Mat3::Identity()).cwiseAbs().maxCoeff()};
}

}  // namespace druse
