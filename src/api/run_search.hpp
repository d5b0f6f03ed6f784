#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "api/results.hpp"
#include "report/progress.hpp"
#include "search/search_settings.hpp"

namespace druse {

class SearchSession;

struct SearchResult {
  Path folder;
  double pressure = 0;                   ///< GPa
  std::vector<RankedStructure> ranking;  ///< the best few; never empty
  std::string engine;                    ///< that ranked them
  std::size_t ranked_before = 0;         ///< by the stage before that one
  std::int64_t relaxations = 0;
  std::int64_t evaluations = 0;
  std::int64_t dear_evaluations = 0;  ///< those of them that were not by a cheap engine
  std::int64_t failures = 0;
  double seconds = 0;
  std::string stopped_because;
  bool was_cut_short = false;  ///< the time limit left finalists unrelaxed
  int unconfirmed_stage = 0;   ///< whose best structure the next has not relaxed, or 0
  std::vector<int> sizes;      ///< formula units
  bool best_has_largest_size = false;

  struct Guidance {
    std::int64_t samples;
    std::optional<double> error;  ///< eV/atom
  };
  std::optional<Guidance> guidance;
};

/// What the search would submit. It checks all that it can, and writes nothing.
std::string describe_search(const SearchSettings& settings);

/// Ends a session, and brings the result up to date with it.
void conclude(SearchSession& session, SearchResult& result);

/// Runs or resumes a search at one pressure in its folder. Throws if it is interrupted, with all that was done stored.
SearchResult run_search(const SearchSettings& settings, Progress& progress, const std::atomic<bool>& is_interrupted);

}  // namespace druse
