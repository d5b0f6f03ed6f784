#pragma once

#include "pseudo/pseudopotential.hpp"

namespace druse {

/// In the notes of a file of Druse's own, this is followed by the three cut-offs.
inline constexpr std::string_view upf_hints_label = "Cut-offs in Ha, for coarse, medium and fine:";

/// Reads a norm-conserving potential in Quantum ESPRESSO's Unified Pseudopotential Format, version 1 or 2.
Pseudopotential read_upf(std::string text, const std::string& file_name);

}  // namespace druse
