#pragma once

#include <span>

#include "engines/learned/environments.hpp"

namespace druse {

/// A Gaussian kernel between environments of one type, exp(-|p - p'|^2 / 2), through a few of them that stand for the
/// rest. p holds the principal components of the descriptor.
struct Landmarks {
  Eigen::MatrixXd projection;  ///< p = projection q + shift
  Eigen::VectorXd shift;
  Eigen::MatrixXd centres;       ///< a row for each landmark
  Eigen::MatrixXd kernel;        ///< between them
  Eigen::MatrixXd inverse_root;  ///< of that
  Eigen::VectorXd spreads;       ///< for each component of q, how much its part of q varies

  /// The columns are descriptors, which `parts` divides into runs of like meaning.
  Landmarks(const Eigen::MatrixXd& descriptors, const Eigen::VectorXd& importance, std::span<const int> parts);

  [[nodiscard]] Eigen::VectorXd place_of(const Eigen::VectorXd& descriptor) const;
  [[nodiscard]] Eigen::VectorXd likeness_at(const Eigen::VectorXd& place) const;

  /// The share of the kernel's variance that the landmarks cannot stand for.
  [[nodiscard]] double unexplained(const Eigen::VectorXd& likeness) const;

  /// They give the likeness.
  [[nodiscard]] std::vector<NepLayer> as_layers() const;

 private:
  void choose_centres(const Eigen::MatrixXd& places, const Eigen::VectorXd& importance);
};

}  // namespace druse
