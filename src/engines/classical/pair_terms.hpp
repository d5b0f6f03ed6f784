#pragma once

#include <cmath>

namespace druse {

struct EnergyAndSlope {
  double energy;
  double slope;  ///< dE/dr

  EnergyAndSlope operator+(const EnergyAndSlope& other) const { return {energy + other.energy, slope + other.slope}; }
};

/// All short-range terms between two elements:
///   phi(r) = A exp(-r / rho) + D (x^2 - 2 x) - C6 / r^6 + C12 / r^12,  x = exp(-a (r - r0)).
struct PairTerms {
  double repulsion = 0;     ///< A
  double decay = 0;         ///< 1 / rho
  double morse_depth = 0;   ///< D
  double morse_decay = 0;   ///< a
  double morse_length = 0;  ///< r0
  double c6 = 0;
  double c12 = 0;

  /// All but the r^-6 term: what dies away quickly.
  [[nodiscard]] EnergyAndSlope steep_part(double r) const {
    const double exponential = repulsion * std::exp(-decay * r);
    const double x = morse_depth == 0 ? 0 : std::exp(-morse_decay * (r - morse_length));
    const double wall = c12 / (sixth_power(r) * sixth_power(r));
    return {exponential + morse_depth * x * (x - 2) + wall,
            -decay * exponential + 2 * morse_decay * morse_depth * x * (1 - x) - 12 * wall / r};
  }

  [[nodiscard]] EnergyAndSlope at(double r) const {
    const double attraction = c6 / sixth_power(r);
    return steep_part(r) + EnergyAndSlope{-attraction, 6 * attraction / r};
  }

 private:
  static double sixth_power(double r) { return (r * r * r) * (r * r * r); }
};

}  // namespace druse
