#pragma once

#include "api/run_search.hpp"
#include "search/phase_diagram.hpp"

// A search at each of several pressures, whose best structures are then relaxed at all the others.
namespace druse {

/// What the searches of a series hold so far.
class StoredSeries {
 public:
  explicit StoredSeries(const Path& folder);

  /// The highest stage that all have reached, or 0.
  [[nodiscard]] int stage() const { return stage_; }
  [[nodiscard]] const std::vector<Path>& folders() const { return folders_; }
  [[nodiscard]] const PhaseDiagram& diagram() const { return *diagram_; }

  /// A structure that has yet to be relaxed at another pressure.
  struct Visitor {
    std::string job;
    Record record;
  };
  [[nodiscard]] const std::vector<Visitor>& visitors_to(std::size_t run) const { return visitors_[run]; }

 private:
  std::vector<Path> folders_;
  int stage_ = 0;
  std::unique_ptr<PhaseDiagram> diagram_;
  std::vector<std::vector<Visitor>> visitors_;
};

Document describe(const PhaseDiagram& diagram);

struct SeriesResult {
  Path folder;
  std::vector<SearchResult> searches;
};

/// Runs or resumes a series, as run_search() does one search. The pressures that its folder holds stay in it.
SeriesResult run_series(SearchSettings settings, Progress& progress, const std::atomic<bool>& is_interrupted);

}  // namespace druse
