#pragma once

#include "api/run_search.hpp"

namespace druse {

/// What `druse search` prints, with `--json` and without.
struct SearchOutcome {
  Document json;
  std::string text;
};

/// Runs or resumes a search at one pressure or several, and writes its report.
SearchOutcome search_outcome(const SearchSettings& settings, Progress& progress,
                             const std::atomic<bool>& is_interrupted);

/// What `druse list` prints for the folder of a series.
SearchOutcome series_summary(const Path& folder);

}  // namespace druse
