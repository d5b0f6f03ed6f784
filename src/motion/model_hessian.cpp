#include "motion/model_hessian.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace druse {
namespace {

constexpr double bond_stiffness = 5;     // eV/Å^2, for nearest neighbours
constexpr double sideways_share = 0.05;  // of that, against turning the bond
constexpr double tether = 0.02;          // of that, holding each atom in place: keeps the matrix definite
constexpr double reach = 1.4;            // in mean spacings

}  // namespace

void ModelHessian::find_nearest_distances(const Structure& structure, const Symmetry& symmetry) {
  nearest_.assign(symmetry.orbits().size(), square(1.1 * structure.mean_spacing()));
  list_.for_each_pair([&](int i, int j, const Vec3& vector, double /*weight*/) {
    for (const int atom : {i, j}) {
      double& nearest = nearest_[symmetry.orbit_of_atom()[atom]];
      nearest = std::min(nearest, vector.squaredNorm());
    }
  });
  double mean = 0;
  for (double& nearest : nearest_) mean += (nearest = std::sqrt(nearest)) / static_cast<double>(nearest_.size());
  // An atom that is far from all others is still loosely held, and one that is too near does not stiffen the rest.
  for (double& nearest : nearest_) nearest = std::lerp(nearest, mean, 0.7);
}

void ModelHessian::build(const Structure& structure, const Coordinates& coordinates) {
  const Symmetry& symmetry = coordinates.symmetry();
  const int size = coordinates.size();
  const bool is_coupled = size <= most_coupled_;
  list_.update(structure, reach * structure.mean_spacing(), &symmetry);
  find_nearest_distances(structure, symmetry);
  matrix_.setZero(size, is_coupled ? size : 1);
  const auto diagonal = [&](int i) -> double& { return matrix_(i, is_coupled ? i : 0); };

  const Mat3 undoing = coordinates.undoing(structure.lattice);
  list_.for_each_pair([&](int i, int j, const Vec3& vector, double weight) {
    // How the pair's vector changes with each coordinate that moves it.
    std::array<int, 12> index{};
    std::array<Vec3, 12> change;
    int count = 0;
    const auto& centre = coordinates.freedom_of(i);
    const auto& other = coordinates.freedom_of(j);
    const bool is_one_orbit = symmetry.orbit_of_atom()[i] == symmetry.orbit_of_atom()[j];
    for (int k = 0; k < centre.count; ++k, ++count) {
      index[count] = centre.first + k;
      change[count] = structure.lattice *
                      (is_one_orbit ? Vec3(other.moves.col(k) - centre.moves.col(k)) : Vec3(-centre.moves.col(k)));
    }
    for (int k = 0; k < other.count && !is_one_orbit; ++k, ++count) {
      index[count] = other.first + k;
      change[count] = structure.lattice * other.moves.col(k);
    }
    const Vec3 unstrained = undoing * vector;
    for (int k = 0; k < std::ssize(coordinates.strains()); ++k, ++count) {
      index[count] = coordinates.atom_coordinates() + k;
      change[count] = coordinates.strains()[k] * unstrained;
    }

    const double usual = (nearest_[symmetry.orbit_of_atom()[i]] + nearest_[symmetry.orbit_of_atom()[j]]) / 2;
    const double inverse_r2 = 1 / std::max(vector.squaredNorm(), 0.01);
    const double closeness = std::min(usual * usual * inverse_r2, 2.0);
    const double stiffness = weight * bond_stiffness * closeness * closeness * closeness;
    for (int p = 0; p < count; ++p) {
      const Vec3 pull = stiffness * (sideways_share * change[p] + inverse_r2 * vector.dot(change[p]) * vector);
      diagonal(index[p]) += pull.dot(change[p]);
      for (int q = 0; q < p && is_coupled; ++q)
        matrix_(std::max(index[p], index[q]), std::min(index[p], index[q])) += pull.dot(change[q]);
    }
  });

  for (const auto& orbit : symmetry.orbits()) {
    const auto& freedom = coordinates.freedom_of(orbit.representative);
    for (int k = 0; k < freedom.count; ++k) diagonal(freedom.first + k) += tether * bond_stiffness * orbit.size;
  }
  for (int k = coordinates.atom_coordinates(); k < size; ++k) {
    diagonal(k) += tether * bond_stiffness * structure.size() * square(structure.mean_spacing());
  }
  if (is_coupled) cholesky_.compute(matrix_);
}

void ModelHessian::solve(Eigen::VectorXd& v) const {
  if (matrix_.cols() != v.size()) {
    v.array() /= matrix_.col(0).array();
  } else {
    cholesky_.solveInPlace(v);
  }
}

}  // namespace druse
