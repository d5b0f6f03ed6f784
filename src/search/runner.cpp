#include "search/runner.hpp"

#include <algorithm>
#include <utility>

namespace druse {
namespace {

constexpr double seconds_between_stores = 0.5;
constexpr int threads_that_share_well = 4;

}  // namespace

std::vector<Record> Runner::run(std::vector<Job> jobs, const Batch& batch) {
  const int count = static_cast<int>(jobs.size());
  const bool is_cheap = problem_.workshop.stages[batch.stage - 1]->is_cheap();
  const int least_each = batch.shares_threads ? std::min(site_.threads, threads_that_share_well) : 1;
  const int each = is_cheap ? 1 : std::max(least_each, site_.threads / std::max(count, 1));
  const int at_once = each == 1 ? count : site_.threads / each;
  std::vector<Record> records;
  Batch patient = batch;
  patient.is_late = [&] { return batch.is_late() && !(batch.needs_a_result && records.empty()); };
  for (int submitted = 0; Job & job : jobs) {
    for (; submitted < std::min<int>(count, static_cast<int>(records.size()) + at_once); ++submitted) {
      jobs[submitted].order.threads = each;
      submit(jobs[submitted]);
    }
    std::optional<Record> record = next(job, patient);
    if (!record) break;
    records.push_back(std::move(*record));
    if (!batch.is_indivisible) ledger_.add(records.back());
  }
  if (batch.is_indivisible) {
    if (records.size() < jobs.size() && site_.is_interrupted) records.clear();
    for (Record& record : records) ledger_.add(record);
  }
  finish(batch);
  return records;
}

void Runner::submit(Job& job) {
  Order& order = job.order;
  if (order.is_sample() || !problem_.workshop.stages[order.stage - 1]->is_cheap()) {
    order.name = job.record.job.empty() ? fmt::format("candidate {:x}", order.seed) : job.record.job;
    order.known = site_.store.evaluations_of(order.name);
  }
  queue_.submit(order);
}

std::optional<Record> Runner::next(Job& job, const Batch& batch) {
  std::optional<Record> record = queue_.next(job, [&] { return has_to_end(batch); });
  store_evaluations();
  return record;
}

void Runner::finish(const Batch& batch) {
  queue_.cancel();
  store_evaluations();
  store_records(batch);
}

bool Runner::has_to_end(const Batch& batch) {
  store_evaluations();
  if (since_stored_.seconds() >= seconds_between_stores) store_records(batch);
  return site_.is_interrupted || batch.is_late();
}

void Runner::store_evaluations() {
  for (const Document& sent : site_.executor.take_interim()) {
    site_.store.add_evaluation(sent.at("job"), sent.at("stage"), observation_in(sent.at("evaluation")));
    ledger_.count_fresh_evaluation();
  }
}

void Runner::store_records(const Batch& batch) {
  ledger_.flush();
  site_.observer.stored(batch.activity, ledger_, batch.stage);
  since_stored_.restart();
}

}  // namespace druse
