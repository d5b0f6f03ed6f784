#pragma once

#include <optional>

#include "motion/dynamics/barostat.hpp"
#include "motion/dynamics/thermostat.hpp"

namespace druse {

/// Velocity Verlet, between two half steps of a thermostat, with a barostat's stretch after the drift.
struct Integrator {
  double timestep = 1;  ///< fs
  std::optional<Thermostat> thermostat;
  std::optional<Barostat> barostat;

  /// The heat and the work that those two have put in.
  double supplied = 0;

  /// The system's forces must be up to date, and are again afterwards.
  void step(DynamicalSystem& system, double thermal_energy, Random& random);

  /// It changes only by the errors of the steps and of the forces.
  [[nodiscard]] double conserved_energy(const DynamicalSystem& system) const {
    return system.potential_energy() + system.kinetic_energy() - supplied;
  }

  [[nodiscard]] Document checkpoint() const;
  void restore(const Document& checkpoint);
};

}  // namespace druse
