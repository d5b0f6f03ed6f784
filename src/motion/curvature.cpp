#include "motion/curvature.hpp"

#include <algorithm>

#include "base/matrices.hpp"
#include "motion/model_hessian.hpp"

namespace druse {

Eigen::MatrixXd curvature_of(Engine& engine, const Structure& structure, const Symmetry& symmetry, double pressure) {
  constexpr int most_coordinates = 600;
  constexpr double nudge = 0.01;    // Å
  constexpr double softest = 0.15;  // of the mean, both against the model of springs
  const Coordinates coordinates(structure, symmetry, false);
  const int size = coordinates.size();
  if (size > most_coordinates) return {};
  Eigen::MatrixXd measured(size, size);
  Structure moved = structure;
  for (int i = 0; i < size; ++i) {
    const double step = i < coordinates.atom_coordinates() ? nudge : nudge / structure.mean_spacing();
    std::array<Eigen::VectorXd, 2> gradients;
    for (int side = 0; side < 2; ++side) {
      coordinates.place(Eigen::VectorXd::Unit(size, i) * (side == 0 ? step : -step), moved);
      coordinates.gradient(moved, engine.evaluate(moved, {&symmetry}), pressure, gradients[side]);
    }
    measured.col(i) = (gradients[0] - gradients[1]) / (2 * step);
  }
  if (!measured.allFinite()) return {};

  // With springs S = L L^T, the modes are those of L^-1 H L^-T.
  ModelHessian model(most_coordinates);
  model.build(structure, coordinates);
  const Eigen::MatrixXd springs = model.matrix();
  const Eigen::MatrixXd to_modes = inverse_root_of(springs).transpose();
  Eigen::MatrixXd modes = matrix_product(Eigen::MatrixXd(to_modes.transpose()),
                                         matrix_product((measured + measured.transpose()) / 2, to_modes));
  const Eigen::VectorXd stiffness = diagonalise_symmetric(modes).cwiseAbs();
  const Eigen::VectorXd roots = stiffness.cwiseMax(softest * std::max(stiffness.mean(), 0.01)).cwiseSqrt();
  return gram_of_rows(matrix_product(springs, matrix_product(to_modes, modes)) * roots.asDiagonal());
}

}  // namespace druse
