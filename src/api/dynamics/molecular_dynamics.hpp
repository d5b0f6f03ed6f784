#pragma once

#include <variant>

#include "api/dynamics/run_dynamics.hpp"

namespace druse {

/// In kJ/mol and nm.
struct MinimisationResult {
  Path folder;
  bool is_converged;
  std::int64_t steps;
  double energy, largest_force;
  std::string atom;  ///< that has it
  double seconds;
};

/// What the .mdp file asks for, as far as the flags leave it.
std::variant<DynamicsResult, MinimisationResult> run_molecules(const Path& gro_file, const MolecularFiles& files,
                                                               const DynamicsSettings& settings, Progress& progress);

}  // namespace druse
