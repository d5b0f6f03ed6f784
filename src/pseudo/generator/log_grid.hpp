#pragma once

#include <span>

#include "pseudo/functional.hpp"

namespace druse {

/// r_i = r_0 exp(i step), from deep inside the 1s shell to far outside the atom.
class LogGrid {
 public:
  static constexpr double step = 0.008;

  explicit LogGrid(int nuclear_charge);

  Eigen::ArrayXd r;

  [[nodiscard]] int size() const { return static_cast<int>(r.size()); }

  /// The last point that is not past this radius.
  [[nodiscard]] int index_of(double radius) const;

  /// Of a function that vanishes at both ends.
  [[nodiscard]] double integral(const Eigen::ArrayXd& f) const { return step * (f * r).sum(); }
  [[nodiscard]] Eigen::ArrayXd derivative(const Eigen::ArrayXd& f) const;

  [[nodiscard]] double at(const Eigen::ArrayXd& f, double radius) const;
  [[nodiscard]] Eigen::ArrayXd at(const Eigen::ArrayXd& f, const Eigen::ArrayXd& radii) const;

  /// The value and its first `count` - 1 derivatives.
  [[nodiscard]] Eigen::VectorXd derivatives_at(const Eigen::ArrayXd& f, double radius, int count) const;

  // Densities are 4 pi r^2 n(r).
  [[nodiscard]] Eigen::ArrayXd hartree_potential(const Eigen::ArrayXd& density) const;

  struct Xc {
    double energy;
    Eigen::ArrayXd potential;
  };
  [[nodiscard]] Xc xc(const XcKernel& kernel, const Eigen::ArrayXd& density) const;

 private:
  [[nodiscard]] Eigen::ArrayXd running_integral(const Eigen::ArrayXd& f) const;
};

/// Gauss and Legendre's points and weights.
struct Quadrature {
  Eigen::ArrayXd points, weights;

  Quadrature(int count, double from, double to);
};

}  // namespace druse
