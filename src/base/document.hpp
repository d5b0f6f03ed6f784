#pragma once

#include <nlohmann/json.hpp>

namespace druse {

/// What settings, tasks and `--json` output are made of.
using Document = nlohmann::json;

}  // namespace druse
