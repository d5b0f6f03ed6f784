#pragma once

#include <map>

#include "search/order.hpp"

namespace druse {

/// Gives results in the order of submission, whichever finishes first.
class JobQueue {
 public:
  explicit JobQueue(Executor& executor) : executor_(executor) {}

  void submit(const Order& order) { executor_.submit(order.as_task(submitted_++)); }

  /// The record of the oldest job, which this must be. Nothing if it gave up, and then all jobs are dropped.
  std::optional<Record> next(Job& job, const std::function<bool()>& gives_up);
  void cancel();

 private:
  Executor& executor_;
  std::map<std::int64_t, Document> early_results_;
  std::int64_t submitted_ = 0;
  std::int64_t taken_ = 0;
};

}  // namespace druse
