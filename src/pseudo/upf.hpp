#pragma once

#include "pseudo/pseudopotential.hpp"

namespace druse {

/// Reads a norm-conserving potential in Quantum ESPRESSO's Unified Pseudopotential Format, version 1 or 2.
Pseudopotential read_upf(std::string text, const std::string& file_name);

}  // namespace druse
