#include "search/runner.hpp"

#include <algorithm>
#include <utility>

#include "store/documents.hpp"

namespace druse {
namespace {

constexpr double seconds_between_stores = 0.5;
constexpr int threads_that_share_well = 4;

}  // namespace

std::vector<Record> Runner::run(std::vector<Job> jobs, const Batch& batch) {
  const int count = static_cast<int>(jobs.size());
  const int least_each = batch.shares_threads ? std::min(site_.threads, threads_that_share_well) : 1;
  std::vector<Record> records;
  Batch patient = batch;
  patient.is_late = [&] { return batch.is_late() && !(batch.needs_a_result && records.empty()); };
  for (Job& job : jobs) submit(std::move(job), std::max(least_each, site_.threads / count));
  while (std::ssize(records) < count) {
    std::optional<Record> record = next(patient);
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

void Runner::submit(Job job, int threads) {
  Order& order = job.order;
  const TaskSizes& sizes = site_.sizes;
  order.is_short = problem_.workshop.stages[order.stage - 1]->is_cheap();
  order.size = sizes.stages.empty() ? TaskSize{0} : sizes.stages[order.stage - 1];
  if (order.is_sample()) order.size.cores = sizes.evaluate;
  if (order.size.cores == 0) order.size.cores = order.is_short ? 1 : threads;
  if (order.is_sample() || !order.is_short) {
    order.name = job.record.job.empty() ? fmt::format("candidate {:x}", order.seed) : job.record.job;
    order.known = site_.store.evaluations_of(order.name);
  }
  if (ledger_.evaluations(order.stage) > 0) queue_.trust_stage(order.stage);
  queue_.submit(std::move(job));
}

std::optional<Record> Runner::next(const Batch& batch, bool is_in_order) {
  std::optional<Record> record = queue_.next([&] { return has_to_end(batch); }, is_in_order);
  store_evaluations();
  return record;
}

void Runner::finish(const Batch& batch) {
  salvage();
  store_records(batch);
}

void Runner::salvage() {
  queue_.cancel();
  store_evaluations();
  ledger_.flush();
}

bool Runner::has_to_end(const Batch& batch) {
  store_evaluations();
  if (since_stored_.seconds() >= seconds_between_stores) store_records(batch);
  return site_.is_interrupted || batch.is_late();
}

void Runner::store_evaluations() {
  std::vector<JobEvaluation> evaluations;
  for (const Document& sent : site_.executor.take_interim()) {
    evaluations.push_back(evaluation_in(sent));
    ledger_.count_fresh_evaluation();
  }
  if (!evaluations.empty()) site_.store.add_evaluations(evaluations);
}

void Runner::store_records(const Batch& batch) {
  ledger_.flush();
  site_.observer.stored(batch.activity, ledger_, batch.stage);
  since_stored_.restart();
}

}  // namespace druse
