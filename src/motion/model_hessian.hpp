#pragma once

#include <Eigen/Cholesky>

#include "crystal/neighbours.hpp"
#include "motion/coordinates.hpp"

namespace druse {

/// A guess at the second derivatives of the enthalpy, from springs between near neighbours. It knows which bonds are
/// stiff and how atoms follow a strain; only its overall scale is left to learn.
class ModelHessian {
 public:
  /// With more coordinates than `most_coupled`, only the diagonal is kept.
  explicit ModelHessian(int most_coupled) : most_coupled_(most_coupled) {}

  void build(const Structure& structure, const Coordinates& coordinates);

  /// Takes a better guess in place of the springs.
  void adopt(const Eigen::MatrixXd& matrix) { cholesky_.compute(matrix_ = matrix); }

  /// It must be coupled.
  [[nodiscard]] Eigen::MatrixXd matrix() const { return matrix_.selfadjointView<Eigen::Lower>(); }

  /// v = H^-1 v
  void solve(Eigen::VectorXd& v) const;

 private:
  void find_nearest_distances(const Structure& structure, const Symmetry& symmetry);

  int most_coupled_;
  NeighbourList list_{NeighbourList::Listing::each_pair_once, 0};
  std::vector<double> nearest_;  ///< for each orbit
  Eigen::MatrixXd matrix_;       ///< the lower triangle, or the diagonal as one column
  Eigen::LLT<Eigen::MatrixXd> cholesky_;
};

}  // namespace druse
