#pragma once

#include "engines/dft/occupations.hpp"
#include "engines/dft/work_clock.hpp"
#include "waves/band_engine.hpp"

namespace druse {

/// The orbitals of one k-point and spin.
struct Bands : Levels {
  int count = 0;
  BlockPtr psi;

  /// Until they are solved for, the orbitals are only a guess: any number of them, not orthonormal, not projected.
  BlockPtr projections;
  Eigen::VectorXd kinetic_energies;

  /// About how far each energy still is above its eigenvalue.
  Eigen::VectorXd errors;
};

/// H = q^2 / 2 + V(r) + the space's projectors.
struct Hamiltonian {
  const BandSpace& space;
  const LocalPotential& potential;
  bool is_real;
  Precision precision;
  int band_multiple;
  int at_once;  ///< how many are being solved side by side
  WorkClock& clock;
};

/// Improves the bands by Davidson's block method until each error is within its tolerance. False if it broke down.
bool improve_bands(const Hamiltonian& hamiltonian, const Eigen::VectorXd& tolerances, Bands& bands);

}  // namespace druse
