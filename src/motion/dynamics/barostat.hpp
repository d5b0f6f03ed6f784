#pragma once

#include <array>

#include "motion/dynamics/system.hpp"

namespace druse {

/// Stochastic cell rescaling (Bernetti and Bussi, J. Chem. Phys. 153, 114107; for a flexible cell, Del Tatto et al.,
/// Appl. Sci. 12, 1139). With P the pressure tensor, and r the compressibility over the period,
///   d(cell) = [(r / 3) (P - P0 + kT / V) dt + sqrt(2 r kT / (3 V)) dW] cell,
/// where dW has nine independent entries. Axes that are tied take the mean of their strains. Berendsen's has no noise,
/// and Parrinello and Rahman's has the strain's second derivative at (2 pi)^2 r (P - P0) / (3 period).
struct Barostat {
  enum class Kind : std::uint8_t { rescale, parrinello_rahman, berendsen };
  enum class Shape : std::uint8_t { flexible, isotropic, semi_isotropic };

  Vec3 pressure = Vec3::Zero();  ///< eV/Å^3, along each axis. A flexible cell has the first.
  Vec3 compressibility = Vec3::Zero();
  double period = 0;  ///< fs
  Shape shape = Shape::flexible;
  Kind kind = Kind::rescale;
  std::array<double, 3> strain_rate{};

  /// The symmetric stretch for a step of that length.
  [[nodiscard]] Mat3 stretch_for(const Mat3& present, double volume, double time, double thermal_energy,
                                 Random& random);
};

}  // namespace druse
