#pragma once

#include "pseudo/generator/log_grid.hpp"

namespace druse {

/// The scalar-relativistic radial equation of Koelling and Harmon, for u = r R and an auxiliary q:
///   u' = u / r + 2 M q,   q' = -q / r + [l (l + 1) / (2 M r^2) + V - E] u,   M = 1 + (E - V) / 2 c^2.
/// The small component is left out of norms and densities.
class RadialEquation {
 public:
  struct State {
    double energy;
    Eigen::ArrayXd u;
  };

  RadialEquation(const LogGrid& grid, const Eigen::ArrayXd& potential, int l)
      : grid_(grid), potential_(potential), l_(l) {}

  /// The solution that is regular at the nucleus, as far as a radius and zero past it.
  [[nodiscard]] Eigen::ArrayXd outwards(double energy, double radius) const;

  /// Normalised.
  [[nodiscard]] State bound_state(int nodes, double energy_guess) const;

  /// The energy of the state with so many nodes inside a hard wall.
  [[nodiscard]] double level_in_box(int nodes, double radius) const;

 private:
  /// Rows are u and q. Integrates from one point to another, either way.
  [[nodiscard]] Eigen::Array2Xd integrate(double energy, int from, int to) const;

  const LogGrid& grid_;
  const Eigen::ArrayXd& potential_;
  int l_;
};

}  // namespace druse
