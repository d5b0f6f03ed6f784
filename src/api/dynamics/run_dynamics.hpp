#pragma once

#include "api/dynamics/dynamics_files.hpp"
#include "api/dynamics/dynamics_settings.hpp"
#include "report/progress.hpp"

namespace druse {

/// The means and the drift are over the whole run, with its earlier parts.
struct DynamicsResult {
  Path folder;
  int atoms;
  double timestep;
  std::int64_t steps_made;  ///< by this call
  double seconds;           ///< for those
  double mean_temperature, mean_pressure_gpa, mean_volume;
  double mean_density;  ///< kg/m^3
  double drift;         ///< of the conserved energy, in eV for each atom and ps
  Document fpga;        ///< its accounts, if it was used

  [[nodiscard]] double ns_per_day() const {
    return steps_made == 0 ? 0 : 1e-6 * timestep * static_cast<double>(steps_made) / seconds * 86400;
  }
};

/// What differs from one kind of dynamics to another.
class DynamicsSubject {
 public:
  /// Names and values.
  using Columns = std::vector<std::pair<std::string, double>>;

  virtual ~DynamicsSubject() = default;

  virtual DynamicalSystem& system() = 0;
  [[nodiscard]] virtual int atoms() const = 0;
  [[nodiscard]] virtual double mass() const = 0;  ///< u

  /// Is called once the first velocities have been drawn.
  virtual void after_drawing() {}

  /// Is called once the system has started or been restored, for what depends on that.
  virtual void adapt(DynamicsPlan& /*plan*/) {}

  /// Of the files that it may write.
  [[nodiscard]] virtual std::vector<std::string> file_names() const = 0;
  [[nodiscard]] virtual bool frame_needs_energy(std::int64_t /*step*/) const { return false; }
  virtual void write_frames(std::int64_t step, double time, DynamicsFiles& files) = 0;
  virtual void write_last(const Path& folder) = 0;

  /// More for the table of energies.
  [[nodiscard]] virtual Columns columns() const { return {}; }
};

inline bool is_due(std::int64_t step, std::int64_t every) { return every > 0 && step % every == 0; }

/// Runs or resumes dynamics in its folder. The identity has a "start".
DynamicsResult run_dynamics(DynamicsSubject& subject, DynamicsPlan plan, const Path& folder, Document identity,
                            Progress& progress);

}  // namespace druse
