#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <string>

#include "base/clock.hpp"
#include "search/ledger.hpp"
#include "search/planner.hpp"

namespace druse {

struct GenerationSummary {
  std::int64_t number = 0;
  std::int64_t relaxations = 0;  ///< so far
  int distinct = 0;              ///< structures that entered the ranking
  int failed = 0;
  std::optional<Record> lowest;  ///< of this generation
  std::optional<double> lowest_so_far;
};

/// Told what a search does, for the screen and the run's text files.
class SearchObserver {
 public:
  virtual ~SearchObserver() = default;

  /// Also for each generation that was stored before a resumption.
  virtual void generation_done(const GenerationSummary& summary) = 0;

  /// Called whenever the store has been brought up to date, a few times a second.
  virtual void stored(std::string_view activity, const Ledger& ledger, int stage) = 0;
};

/// Runs a search, or resumes it from its store. Results are taken in the order of planning, and candidate n is planned
/// just after result n - window has been taken, so that the threads' timing changes nothing.
class Search {
 public:
  Search(const Problem& problem, Store& store, Executor& executor, SearchObserver& observer,
         const std::atomic<bool>& is_interrupted);

  /// Returns why it stopped. `keeps` says how many structures each stage is given.
  std::string run(std::span<const int> keeps);

  [[nodiscard]] const Ledger& ledger() const { return ledger_; }

 private:
  void recall_store();
  std::string explore();
  void take(const Record& record);
  void check_finalists(int stage);
  void hand_over(int stage, int keep);

  /// A batch whose results change what the next batch is about is indivisible: it is stored whole or not at all.
  void run_jobs(std::vector<Job> jobs, std::string_view activity, int stage, bool is_indivisible);
  void submit(const Job& job);
  std::optional<Record> next_result(Job& job, const std::function<bool()>& gives_up);
  void store_if_due(std::string_view activity, int stage, bool is_forced);

  const Problem& problem_;
  Store& store_;
  Executor& executor_;
  SearchObserver& observer_;
  const std::atomic<bool>& is_interrupted_;
  Stopwatch clock_;
  Stopwatch since_stored_;
  Planner planner_;
  Ledger ledger_;
  std::deque<Job> planned_;
  std::map<std::int64_t, Document> early_results_;
  std::int64_t submitted_ = 0;
  std::int64_t taken_ = 0;
  GenerationSummary generation_;
};

}  // namespace druse
