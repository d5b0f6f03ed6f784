#pragma once

#include "engines/molecular/bonded/lincs.hpp"
#include "engines/molecular/bonded/restraints.hpp"
#include "engines/molecular/gromacs/topology_file.hpp"
#include "engines/molecular/pairs/list_plan.hpp"

namespace druse::molecular {

/// What an .mdp file asks for, in its units: nm, ps, K and bar.
struct RunParameters {
  enum class Task : std::uint8_t { dynamics, stochastic_dynamics, minimisation };
  enum class Heating : std::uint8_t { none, rescale, nose_hoover, berendsen };
  enum class Squeezing : std::uint8_t { none, rescale, parrinello_rahman, berendsen };

  struct Bath {
    std::string group;
    double period, temperature;  ///< a negative period leaves the group alone
  };

  TopologyOptions topology;
  Nonbonded nonbonded;
  ListTolerance tolerance;
  std::optional<ListPlan> fixed_lists;
  LincsSettings lincs;
  ReferenceScaling scaling;

  Task task;
  double timestep, first_time;
  std::int64_t steps, first_step;
  double force_tolerance, first_move;  ///< of a minimisation

  std::optional<double> start_temperature;  ///< if velocities are to be drawn
  std::optional<std::int64_t> seed;

  Heating heating;
  std::vector<Bath> baths;
  int heating_every;  ///< 0 for the usual

  Squeezing squeezing;
  bool is_semi_isotropic = false;
  double squeezing_period;
  std::array<double, 2> pressure{}, compressibility{};  ///< across z, and along it
  int squeezing_every;

  std::vector<std::string> resting_groups;  ///< whose centres of mass are kept at rest
  int resting_every;                        ///< 0 for never

  int energies_every, table_every;
  int positions_every, velocities_every, forces_every, compressed_every;
  double compressed_precision;
  std::string compressed_group;

  std::string identity;  ///< changes with any option but those for the output and the number of steps
};

/// Refuses by name what would change the physics and is not supported.
RunParameters read_run_parameters(const Path& path);

}  // namespace druse::molecular
