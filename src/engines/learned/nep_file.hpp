#pragma once

#include "engines/classical/potential_files.hpp"
#include "engines/learned/nep_model.hpp"

namespace druse {

/// GPUMD's nep.txt, for an energy model: NEP4, or the layout with `format_version 1`. Only the wanted elements are
/// kept.
NepModel read_nep(const PotentialFile& file, const WantedElements& wanted);

}  // namespace druse
