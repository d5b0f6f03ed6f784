#pragma once

#include "base/settings.hpp"
#include "crystal/structure.hpp"
#include "motion/dynamics/integrator.hpp"

namespace druse {

/// How a run goes, with every default filled in.
struct DynamicsPlan {
  Integrator integrator;
  std::int64_t steps;
  std::optional<double> start_energy;  ///< kT of the first velocities, unless the input has them
  int groups = 1;
  std::uint64_t seed = 1;
  int energies_every, table_every;  ///< the means are over the first; 0 is only at the ends
  int checkpoint_every;             ///< 0 is by the clock, where a checkpoint has no effect on the results
  double first_time = 0;            ///< ps
};

/// GROMACS's files beside a .gro file.
struct MolecularFiles {
  Path top, mdp, index, restraints;
  std::string on_cpu;

  void declare(Settings& settings);

  /// Whether the run is of a molecular system. Throws if only some of what that needs is given.
  [[nodiscard]] bool are_for(const Path& structure_file) const;
};

/// What is not set here comes from an .mdp file, or is the default for a crystal.
struct DynamicsSettings {
  Table engine;
  std::string repeat;
  std::int64_t steps = 0;
  std::optional<double> timestep;
  std::string ensemble;
  std::optional<double> temperature, final_temperature;
  std::string thermostat;
  std::optional<double> thermostat_time;
  std::optional<double> pressure;
  std::string cell;
  std::optional<double> barostat_time, bulk_modulus;
  std::string method = "born-oppenheimer";
  std::optional<double> electron_mass, mass_cutoff;
  bool electron_thermostat = false;
  std::string ground_state;
  std::optional<double> seed;
  Path out;
  int frame_every = 0, energies_every = 0;
  int threads = 0;
  std::string device;

  void declare(Settings& settings);

  /// Throws if a flag of that method is given without it.
  [[nodiscard]] bool is_car_parrinello() const;

  /// The cell, as often as `repeat` says.
  [[nodiscard]] Structure repeated(const Structure& structure) const;

  /// Changes the plan where a flag says so. A thermostat or a barostat that it needs, and lacks, starts as the usual.
  void apply_to(DynamicsPlan& plan, const Thermostat& usual_thermostat, const Barostat& usual_barostat) const;

  /// What may not change when a run resumes.
  [[nodiscard]] Document identity(const DynamicsPlan& plan) const;

 private:
  void apply_heat(DynamicsPlan& plan, const Thermostat& usual) const;
  void apply_pressure(Barostat& barostat) const;
};

}  // namespace druse
