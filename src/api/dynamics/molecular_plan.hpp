#pragma once

#include "api/dynamics/molecular_input.hpp"
#include "engines/molecular/gromacs/groups.hpp"
#include "motion/molecular/molecular_system.hpp"

// An .mdp file and the flags, in the integrator's terms.
namespace druse {

DynamicsPlan molecular_plan(const MolecularInput& input, const DynamicsSettings& settings);

molecular::MotionSettings motion_settings(const molecular::RunParameters& run, const DynamicsPlan& plan,
                                          const molecular::Groups& groups);

}  // namespace druse
