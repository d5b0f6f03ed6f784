#pragma once

#include <atomic>

#include "base/clock.hpp"
#include "search/job_queue.hpp"
#include "search/observer.hpp"
#include "search/problem.hpp"

namespace druse {

/// The cores for each kind of task. With 0, they share out the threads of this machine.
struct TaskSizes {
  int generate = 0, evaluate = 0;
  std::vector<TaskSize> stages;  ///< for relaxations
};

/// What a search runs on.
struct SearchSite {
  Store& store;
  Executor& executor;
  int threads;  ///< of this machine
  SearchObserver& observer;
  const std::atomic<bool>& is_interrupted;
  TaskSizes sizes{};
};

/// Has jobs done and their results stored. Each evaluation of a dear engine is stored as it ends, and a job that is run
/// again is given those that it has had.
class Runner {
 public:
  struct Batch {
    std::string activity;
    int stage = 1;

    /// Whether its results change what the next batch is about, so that an interruption must store none of it.
    bool is_indivisible = false;

    /// Whether the jobs are few and unequal, so that threads had better share each.
    bool shares_threads = false;
    std::function<bool()> is_late = [] { return false; };
    bool needs_a_result = false;  ///< however late
  };

  Runner(const Problem& problem, const SearchSite& site)
      : problem_(problem),
        site_(site),
        queue_(site.executor),
        ledger_(site.store, problem.blocks(), problem.likenesses()) {}

  [[nodiscard]] const SearchSite& site() const { return site_; }
  [[nodiscard]] Ledger& ledger() { return ledger_; }
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }

  /// Whether this share of the search's time limit has gone by.
  [[nodiscard]] bool has_used(double share) const {
    return problem_.settings.time && clock_.seconds() >= share * *problem_.settings.time;
  }
  [[nodiscard]] double seconds() const { return clock_.seconds(); }

  /// Returns the records that it added to the ledger.
  std::vector<Record> run(std::vector<Job> jobs, const Batch& batch);

  /// It gets that many threads unless its size is set.
  void submit(Job job, int threads = 1);

  /// Nothing if it is too late or the search was interrupted, and then all jobs are dropped.
  std::optional<Record> next(const Batch& batch, bool is_in_order = true);

  /// The same for a task that is no job.
  std::optional<Document> output_of(Task task, const Batch& batch) {
    return queue_.output_of(std::move(task), [&] { return has_to_end(batch); });
  }

  /// Drops the jobs that are left, and stores all else.
  void finish(const Batch& batch);

  /// The same without telling the observer.
  void salvage();

  /// Brings the store up to date if that is due. Returns whether the work should end.
  bool has_to_end(const Batch& batch);

 private:
  void store_evaluations();
  void store_records(const Batch& batch);

  const Problem& problem_;
  SearchSite site_;
  JobQueue queue_;
  Ledger ledger_;
  Stopwatch clock_;
  Stopwatch since_stored_;
};

}  // namespace druse
