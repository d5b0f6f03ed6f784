#include "pseudo/generator/transferability.hpp"

#include <numbers>

#include "base/error.hpp"
#include "base/matrices.hpp"
#include "pseudo/form_factor.hpp"

namespace druse {
namespace {

constexpr double highest_checked_level = 1;
constexpr double allowed_level_error = 0.05;
constexpr double ghost_depth = 0.3;

/// The levels in the screened potential, on the Bessel functions that vanish at the wall.
Eigen::VectorXd pseudo_levels(const Pseudopotential& pseudo, const Eigen::ArrayXd& screened_local, int l, int wall) {
  const Eigen::ArrayXd r = pseudo.grid.r.head(wall + 1);
  const Eigen::ArrayXd weights = pseudo.grid.weights.head(wall + 1);
  Eigen::ArrayXd wave_numbers(static_cast<int>(25 * r[wall] / std::numbers::pi));
  for (int n = 0; n < wave_numbers.size(); ++n) {
    double x = std::numbers::pi * (n + 1 + l / 2.0);
    for (int newton = 0; newton < 6; ++newton)
      x -= spherical_bessel(l, x) / ((l + 1) / x * spherical_bessel(l, x) - spherical_bessel(l + 1, x));
    wave_numbers[n] = x / r[wall];
  }
  Eigen::MatrixXd basis = bessel_table(l, r, wave_numbers);
  for (auto function : basis.colwise()) function /= std::sqrt((weights * function.array().square()).sum());
  Eigen::MatrixXd hamiltonian =
      basis.transpose() * (weights * screened_local.head(wall + 1)).matrix().asDiagonal() * basis;
  hamiltonian.diagonal().array() += wave_numbers.square() / 2;
  for (const Shell& projector : pseudo.projectors) {
    const Eigen::VectorXd projection = basis.transpose() * (weights * projector.r_times_f.head(wall + 1)).matrix();
    if (projector.l == l) hamiltonian += projector.weight * projection * projection.transpose();
  }
  return diagonalise_symmetric(hamiltonian);
}

}  // namespace

double checked_level_error(const Atom& atom, const Pseudopotential& pseudo, const Eigen::ArrayXd& screened_local,
                           int l) {
  double largest = 0;
  for (const double radius : {3.0, 3.5, 4.2, 5.0, 7.0}) {
    const int wall = static_cast<int>((pseudo.grid.r < radius + 1e-9).count()) - 1;
    const Eigen::VectorXd levels = pseudo_levels(pseudo, screened_local, l, wall);
    for (int n = 0; n < levels.size(); ++n) {
      const double wanted = atom.equation(l).level_in_box(atom.core_shells(l) + n, radius);
      if (std::min(wanted, levels[n]) > highest_checked_level) break;
      if (levels[n] < wanted - ghost_depth) fail("it has a ghost state with l = {} at {:.3f} Ha", l, levels[n]);
      largest = std::max(largest, std::abs(levels[n] - wanted));
    }
  }
  if (largest > allowed_level_error)
    fail("its logarithmic derivatives for l = {} are wrong: a level is off by {:.3f} Ha, and {} is allowed", l, largest,
         allowed_level_error);
  return largest;
}

}  // namespace druse
