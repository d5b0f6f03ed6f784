#pragma once

#include <array>

#include "keywords.hpp"

// The work behind the package's functions. Each releases the GIL meanwhile. python/druse/_core.pyi has their types.
namespace druse::python {

/// A structure, and what is known of it as JSON.
using Described = std::pair<StructureArrays, std::string>;

/// Returns what `druse search --json` prints. `program` is the druse command, for a farm's nodes; `call` is for the
/// report.
std::string run_a_search(const std::string& formula, const Keywords& keywords, const std::string& program,
                         const std::string& call, bool shows_progress);

std::pair<Described, EvaluationArrays> relax_atoms(const StructureArrays& start,
                                                   const std::vector<std::array<bool, 3>>& pinned,
                                                   const Keywords& keywords, bool shows_progress);

std::vector<Described> generate_atoms(const std::string& formula, const Keywords& keywords);

}  // namespace druse::python
