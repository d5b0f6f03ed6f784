#pragma once

#include "motion/phonons/spectrum.hpp"

namespace druse::phonons {

/// Of harmonic vibrations at constant volume, for each atom.
struct ThermalProperties {
  double free_energy = 0;    ///< eV, with the zero-point energy
  double entropy = 0;        ///< in Boltzmann's constant
  double heat_capacity = 0;  ///< likewise
};

/// Modes whose frequency is imaginary or zero are left out.
ThermalProperties thermal_properties(std::span<const Sample> mesh, double temperature);

}  // namespace druse::phonons
