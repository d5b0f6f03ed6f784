#pragma once

#include <map>
#include <string>

#include "search/guide/guide.hpp"
#include "search/planner.hpp"

namespace druse {

/// Runs a search, or resumes it from its store. Results are taken in the order of planning, and candidate n is planned
/// just after result n - window has been taken, so that the threads' timing changes nothing. Or they are taken as they
/// finish; the store has their order either way.
class Search {
 public:
  struct Ending {
    std::string reason;
    bool was_cut_short;     ///< the time limit left finalists unrelaxed
    int unconfirmed_stage;  ///< whose best structure the next has not relaxed, or 0
  };

  Search(const Problem& problem, const SearchSite& site);

  Ending run();

  /// Has these named jobs of one stage done and ranked too, unless they have been. No time limit holds. With a cheap
  /// engine, any new finalists are shaken.
  void relax(std::vector<Job> jobs, const std::string& activity);

  [[nodiscard]] const Ledger& ledger() const { return runner_.ledger(); }

  /// Null unless the search is guided.
  [[nodiscard]] const Guide* guide() const { return guide_.get(); }

 private:
  void keeping_results(const std::function<void()>& work);
  void plan();
  void recall_store();
  std::string explore();
  std::string breed(const Runner::Batch& batch);
  void take(const Record& record);

  const Problem& problem_;
  Runner runner_;
  std::unique_ptr<Guide> guide_;
  Planner planner_;
  std::map<std::int64_t, Job> planned_;  ///< and not yet submitted
  GenerationSummary generation_;
};

}  // namespace druse
