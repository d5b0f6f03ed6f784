#pragma once

#include "motion/dynamics/system.hpp"

namespace druse {

/// Stochastic cell rescaling (Bernetti and Bussi, J. Chem. Phys. 153, 114107; for a flexible cell, Del Tatto et al.,
/// Appl. Sci. 12, 1139). With P the pressure tensor, and r the compressibility over the period,
///   d(cell) = [(r / 3) (P - P0 + kT / V) dt + sqrt(2 r kT / (3 V)) dW] cell,
/// where dW has nine independent entries. An isotropic cell takes the same change of volume.
struct Barostat {
  double pressure = 0;  ///< eV/Å^3
  double compressibility = 0;
  double period = 0;  ///< fs
  bool is_flexible = true;

  /// The symmetric stretch for a step of that length.
  [[nodiscard]] Mat3 stretch_for(const Mat3& present, double volume, double time, double thermal_energy,
                                 Random& random) const;
};

}  // namespace druse
