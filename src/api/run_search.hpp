#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "api/results.hpp"
#include "report/progress.hpp"
#include "search/search_settings.hpp"

namespace druse {

struct SearchResult {
  Path folder;
  std::vector<RankedStructure> ranking;  ///< the best few; never empty
  std::int64_t relaxations;
  std::int64_t evaluations;
  std::int64_t dear_evaluations;  ///< those of them that were not by a cheap engine
  std::int64_t failures;
  double seconds;
  std::string stopped_because;
  std::vector<int> sizes;  ///< formula units
  bool best_has_largest_size;
};

/// Runs or resumes a search in its folder. Throws if it is interrupted, with all that was done stored.
SearchResult run_search(const SearchSettings& settings, Progress& progress, const std::atomic<bool>& is_interrupted);

}  // namespace druse
