#include "search/job_queue.hpp"

#include <utility>

namespace druse {

std::optional<Record> JobQueue::next(Job& job, const std::function<bool()>& gives_up) {
  while (!early_results_.contains(taken_)) {
    std::optional<TaskResult> result = gives_up() ? std::nullopt : executor_.next(gives_up);
    if (!result) {
      cancel();
      return std::nullopt;
    }
    early_results_.emplace(result->id, std::move(result->output));
  }
  complete(job.record, early_results_.extract(taken_++).mapped());
  return std::move(job.record);
}

void JobQueue::cancel() {
  executor_.cancel();
  early_results_.clear();
  taken_ = submitted_;
}

}  // namespace druse
