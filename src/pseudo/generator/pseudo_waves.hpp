#pragma once

#include "pseudo/generator/recipe.hpp"

namespace druse {

/// A pseudo wave function: a sum of spherical Bessel functions inside the core radius, and the atom's own outside.
struct PseudoWave {
  int l;
  double radius;
  double energy;
  double electrons;
  Eigen::ArrayXd wave_numbers, coefficients;
  Eigen::ArrayXd all_electron;  ///< r R, on the atom's grid

  /// r R.
  [[nodiscard]] Eigen::ArrayXd at(const LogGrid& grid, const Eigen::ArrayXd& radii) const;

  /// r (E - T) R inside the radius, and 0 outside.
  [[nodiscard]] Eigen::ArrayXd potential_term(const Eigen::ArrayXd& radii) const;
};

/// The one or two waves of a channel (Hamann, Phys. Rev. B 88, 085117). Each joins the all-electron one smoothly and
/// has its norm and its overlap with the other inside the radius; given that, it has the least kinetic energy past the
/// channel's wave number.
std::vector<PseudoWave> optimised_waves(const Atom& atom, int l, const Recipe::Channel& channel);

}  // namespace druse
