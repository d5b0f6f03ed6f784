#pragma once

#include <map>
#include <set>

#include "search/order.hpp"

namespace druse {

/// Has jobs done, and gives their records in the order of submission or of finishing.
///
/// A job that came to a Fault is held back until another succeeds. If instead the oldest all fail in the same way, it
/// throws that failure: the set-up is at fault then, and the jobs must not be stored as tried.
class JobQueue {
 public:
  explicit JobQueue(Executor& executor) : executor_(executor) {}

  void submit(Job job);

  /// Nothing if it gave up, and then all jobs are dropped.
  std::optional<Record> next(const std::function<bool()>& gives_up, bool is_in_order = true);

  /// Of a task that is no job, while there are none.
  std::optional<Document> output_of(Task task, const std::function<bool()>& gives_up);

  void cancel();

  /// An engine that has worked before may fail on a few jobs, even if they are all that is left.
  void trust_stage(int stage) { trusted_stages_.insert(stage); }

 private:
  void take(const TaskResult& result);
  void judge_faults();
  void release_faults();

  Executor& executor_;
  std::map<std::int64_t, Record> open_;
  std::set<std::int64_t> ready_, held_;
  std::set<int> trusted_stages_;
  std::string last_cause_;
  int faults_in_a_row_ = 0;  ///< of that cause, released since the last success
  std::int64_t submitted_ = 0;
};

}  // namespace druse
