#pragma once

#include "pseudo/pseudopotential.hpp"

namespace druse {

/// UPF version 2, for a potential on an even grid from r = 0. The notes head the file.
std::string format_upf(const Pseudopotential& pseudo, std::string_view notes);

}  // namespace druse
