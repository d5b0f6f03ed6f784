#pragma once

#include "api/dynamics_settings.hpp"
#include "report/progress.hpp"

namespace druse {

/// The means and the drift are over the whole run, with its earlier parts.
struct DynamicsResult {
  Path folder;
  Structure last;
  double timestep;
  std::int64_t steps_made;  ///< by this call
  double seconds;           ///< for those
  double mean_temperature, mean_pressure_gpa, mean_volume;
  double drift;  ///< of the conserved energy, in eV for each atom and ps

  [[nodiscard]] double ns_per_day() const {
    return steps_made == 0 ? 0 : 1e-6 * timestep * static_cast<double>(steps_made) / seconds * 86400;
  }
};

/// Runs or resumes dynamics in its folder.
DynamicsResult run_dynamics(const Structure& cell, const DynamicsSettings& settings, Progress& progress);

}  // namespace druse
