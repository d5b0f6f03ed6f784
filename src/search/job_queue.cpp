#include "search/job_queue.hpp"

#include <utility>

#include "base/text.hpp"
#include "store/documents.hpp"

namespace druse {
namespace {

constexpr int faults_that_stop = 12;

std::string cause_in(const Record& record) { return without(before(record.note, "\n"), "0123456789 "); }

}  // namespace

void JobQueue::submit(Job job) {
  // A sample that fails is known by its fingerprint, so that it is not chosen again.
  if (job.order.is_sample()) job.record.structure = job.order.parents.at(0);
  executor_.submit(job.order.as_task(submitted_));
  open_.emplace(submitted_++, std::move(job.record));
}

std::optional<Record> JobQueue::next(const std::function<bool()>& gives_up, bool is_in_order) {
  for (judge_faults(); ready_.empty() || (is_in_order && *ready_.begin() != open_.begin()->first); judge_faults()) {
    const std::optional<TaskResult> result = gives_up() ? std::nullopt : executor_.next(gives_up);
    if (!result) {
      cancel();
      return std::nullopt;
    }
    take(*result);
  }
  return std::move(open_.extract(ready_.extract(ready_.begin()).value()).mapped());
}

void JobQueue::take(const TaskResult& result) {
  Record& record = open_.at(result.id);
  if (fault_in(result.output)) {
    const Structure sample = std::move(record.structure);
    if (result.output.contains("status")) take_outcome(result.output, record);
    record.note = result.output.at("note");
    record.structure = sample;
    if (sample.size() > 0) record.fingerprint = Fingerprint::of(sample);
    held_.insert(result.id);
    return;
  }
  take_outcome(result.output, record);
  ready_.insert(result.id);
  trust_stage(record.stage);
  release_faults();
  faults_in_a_row_ = 0;
}

void JobQueue::judge_faults() {
  if (held_.empty()) return;
  const Record& oldest = open_.begin()->second;
  const std::string cause = cause_in(oldest);
  int count = 0;
  bool are_alike = true;
  for (auto job = open_.begin(); job != open_.end() && count < faults_that_stop; ++job, ++count) {
    if (!held_.contains(job->first)) return;
    are_alike = are_alike && cause_in(job->second) == cause;
  }
  faults_in_a_row_ = are_alike ? count + (cause == last_cause_ ? faults_in_a_row_ : 0) : 0;
  last_cause_ = cause;
  if (faults_in_a_row_ >= faults_that_stop || (are_alike && !trusted_stages_.contains(oldest.stage))) {
    fail("the search has stopped, because {} of stage {} failed. Mend that, and the same command resumes. {}",
         faults_in_a_row_ > 1 ? fmt::format("{} tasks in a row", faults_in_a_row_) : "the only task", oldest.stage,
         oldest.note);
  }
  release_faults();
}

void JobQueue::release_faults() { ready_.merge(held_); }

std::optional<Document> JobQueue::output_of(Task task, const std::function<bool()>& gives_up) {
  task.id = submitted_++;
  executor_.submit(std::move(task));
  std::optional<TaskResult> result = executor_.next(gives_up);
  if (!result) return std::nullopt;
  if (fault_in(result->output)) fail("a task failed: {}", result->output.at("note").get<std::string>());
  return std::move(result->output);
}

void JobQueue::cancel() {
  executor_.cancel();
  open_.clear();
  ready_.clear();
  held_.clear();
}

}  // namespace druse
