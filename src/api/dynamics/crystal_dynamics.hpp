#pragma once

#include "api/dynamics/run_dynamics.hpp"

namespace druse {

/// Dynamics of a structure under any engine.
DynamicsResult run_crystal_dynamics(const Structure& cell, const DynamicsSettings& settings, Progress& progress);

}  // namespace druse
