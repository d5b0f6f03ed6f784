#pragma once

#include <optional>

#include "motion/dynamics/barostat.hpp"
#include "motion/dynamics/thermostat.hpp"

namespace druse {

/// Velocity Verlet, between two half steps of the thermostats, with a barostat's stretch after the drift.
///
/// Leap-frog's velocities are half a step behind. It has the thermostats once, before the kick, but Langevin's in the
/// middle of the drift, where it disturbs the positions least.
struct Integrator {
  double timestep = 1;  ///< fs
  std::vector<Thermostat> thermostats;
  std::optional<Barostat> barostat;
  bool is_leap_frog = false;
  int thermostat_every = 1, barostat_every = 1;  ///< Langevin's acts in each step

  /// The heat and the work that those have put in.
  double supplied = 0;

  /// Makes the step that ends at this number, and at this progress through the run. The system's forces and pressure
  /// must be up to date before the first.
  void step(DynamicalSystem& system, std::int64_t number, double progress, Detail wanted, Random& random);

  /// It changes only by the errors of the steps and of the forces.
  [[nodiscard]] double conserved_energy(const Readings& now) const {
    return now.potential + now.kinetic + now.fictitious - supplied;
  }

  [[nodiscard]] Document checkpoint() const;
  void restore(const Document& checkpoint);
};

}  // namespace druse
