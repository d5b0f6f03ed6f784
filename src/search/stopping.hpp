#pragma once

#include <optional>
#include <string>

#include "search/planner.hpp"

namespace druse {

/// Why the search should stop at its present result, if it should. This depends on the results alone, not on time.
std::optional<std::string> reason_to_stop(const Problem& problem, const Planner& planner);

}  // namespace druse
