#pragma once

#include <string>

#include "report/tables.hpp"
#include "search/phase_diagram.hpp"

// Plain-text tables of mixtures, and of several pressures.
namespace druse {

/// The stable ones, and then others by their height above the hull.
std::string hull_table(std::span<const RankedStructure> ranking);

/// "Si Fd-3m", with a number where two would have one name.
std::vector<std::string> phase_names(const PhaseDiagram& diagram);

/// Each phase's height at each pressure, and the transitions.
std::string phase_table(const PhaseDiagram& diagram);

}  // namespace druse
