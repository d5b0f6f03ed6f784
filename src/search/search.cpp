#include "search/search.hpp"

#include <bit>

#include "search/stopping.hpp"

namespace druse {
namespace {

constexpr double seconds_between_stores = 0.5;

/// Each round follows a saddle point one step further down.
constexpr int most_rounds_of_checks = 50;
constexpr int most_doubled_atoms = 100;

/// A job on a ranked structure. Its random stream follows from the structure, and not from when it was stored.
Job job_on(const Record& parent, Order order, std::int64_t seed) {
  order.seed = Random(seed).stream(std::bit_cast<std::uint64_t>(parent.enthalpy)).stream(order.doubling).bits();
  order.units = parent.structure.composition().formula_units() * (order.doubling > 0 ? 2 : 1);
  Job job(std::move(order), {&parent});
  job.record.job = fmt::format("{} {} {}", job.record.origin, parent.id, job.order.doubling);
  return job;
}

}  // namespace

Search::Search(const Problem& problem, Store& store, Executor& executor, SearchObserver& observer,
               const std::atomic<bool>& is_interrupted)
    : problem_(problem),
      store_(store),
      executor_(executor),
      observer_(observer),
      is_interrupted_(is_interrupted),
      planner_(problem),
      ledger_(store, problem.likenesses()) {}

std::string Search::run(std::span<const int> keeps) {
  recall_store();
  std::string reason = explore();
  executor_.cancel();
  early_results_.clear();
  taken_ = submitted_;
  if (generation_.relaxations % problem_.settings.population != 0) observer_.generation_done(generation_);
  store_if_due("searching", 1, true);
  for (int stage = 1; stage <= std::ssize(keeps); ++stage) {
    if (stage > 1) hand_over(stage, keeps[stage - 1]);
    check_finalists(stage);
  }
  return reason;
}

void Search::recall_store() {
  while (std::ssize(planned_) < problem_.settings.window) planned_.push_back(planner_.plan());
  store_.for_each_record([&](Record&& record) {
    ledger_.recall(record);
    if (!record.job.empty()) return;
    planned_.pop_front();
    take(record);
  });
}

void Search::take(const Record& record) {
  planner_.learn(record);
  planned_.push_back(planner_.plan());

  if (record.generation != generation_.number) generation_ = {.number = record.generation};
  generation_.relaxations = planner_.results();
  generation_.distinct += record.is_ranked ? 1 : 0;
  generation_.failed += record.status == Status::failed ? 1 : 0;
  if (record.status != Status::failed && (!generation_.lowest || record.enthalpy < generation_.lowest->enthalpy))
    generation_.lowest = record;
  if (!planner_.leaders().empty()) generation_.lowest_so_far = planner_.leaders().best().enthalpy;
  if (generation_.relaxations % problem_.settings.population == 0) observer_.generation_done(generation_);
}

std::string Search::explore() {
  if (auto reason = reason_to_stop(problem_, planner_)) return *reason;
  for (const Job& job : planned_) submit(job);
  const auto& time = problem_.settings.time;
  const auto has_to_end = [&] {
    store_if_due("searching", 1, false);
    return is_interrupted_ || (time && clock_.seconds() >= *time && !planner_.leaders().empty());
  };
  while (true) {
    std::optional<Record> record = has_to_end() ? std::nullopt : next_result(planned_.front(), has_to_end);
    if (!record)
      return is_interrupted_ ? "it was interrupted" : fmt::format("the limit of {:g} s was reached", time.value_or(0));
    planned_.pop_front();
    ledger_.add(*record);
    take(*record);
    if (auto reason = reason_to_stop(problem_, planner_)) return *reason;
    submit(planned_.back());
  }
}

void Search::check_finalists(int stage) {
  const int largest = problem_.sizes.back() * problem_.workshop.unit.atoms();
  const bool is_cheap = problem_.workshop.stages[stage - 1]->is_cheap();
  // Without symmetry a dear relaxation costs many times more, so only the first of a run of dear stages makes them.
  if (!is_cheap && stage > 1 && !problem_.workshop.stages[stage - 2]->is_cheap()) return;
  for (int round = 0; round < most_rounds_of_checks && !is_interrupted_; ++round) {
    std::vector<Job> jobs;
    for (const SharedRecord& finalist : ledger_.ranking(stage).first(problem_.settings.finalists)) {
      // The seven doubled cells hold every instability at the centre and on the boundary points of the zone.
      const bool is_doubled = is_cheap && finalist->structure.size() <= std::min(largest, most_doubled_atoms);
      for (int doubling = 0; doubling <= (is_doubled ? 7 : 0); ++doubling) {
        Job job = job_on(*finalist, {.origin = Operator::shake, .stage = stage, .doubling = doubling},
                         problem_.settings.seed);
        if (!ledger_.has_done(job.record.job)) jobs.push_back(std::move(job));
      }
    }
    if (jobs.empty()) return;
    run_jobs(std::move(jobs), "checking the finalists", stage, true);
  }
}

void Search::hand_over(int stage, int keep) {
  std::vector<Job> jobs;
  for (const SharedRecord& parent : ledger_.ranking(stage - 1).first(keep)) {
    Job job =
        job_on(*parent, {.origin = Operator::stage, .stage = stage, .symmetry = Kept::all}, problem_.settings.seed);
    if (!ledger_.has_done(job.record.job)) jobs.push_back(std::move(job));
  }
  run_jobs(std::move(jobs), "relaxing the best of the stage before", stage, false);
}

void Search::run_jobs(std::vector<Job> jobs, std::string_view activity, int stage, bool is_indivisible) {
  if (is_interrupted_) return;
  for (const Job& job : jobs) submit(job);
  const auto has_to_end = [&] {
    store_if_due(activity, stage, false);
    return is_interrupted_.load();
  };
  std::vector<Record> held;
  for (Job& job : jobs) {
    std::optional<Record> record = has_to_end() ? std::nullopt : next_result(job, has_to_end);
    if (!record) {
      held.clear();
      break;
    }
    is_indivisible ? held.push_back(std::move(*record)) : ledger_.add(*record);
  }
  for (Record& record : held) ledger_.add(record);
  store_if_due(activity, stage, true);
}

void Search::submit(const Job& job) { executor_.submit(job.order.as_task(submitted_++)); }

std::optional<Record> Search::next_result(Job& job, const std::function<bool()>& gives_up) {
  while (!early_results_.contains(taken_)) {
    std::optional<TaskResult> result = executor_.next(gives_up);
    if (!result) return std::nullopt;
    early_results_.emplace(result->id, std::move(result->output));
  }
  complete(job.record, early_results_.extract(taken_++).mapped());
  return std::move(job.record);
}

void Search::store_if_due(std::string_view activity, int stage, bool is_forced) {
  if (!is_forced && since_stored_.seconds() < seconds_between_stores) return;
  ledger_.flush();
  observer_.stored(activity, ledger_, stage);
  since_stored_.restart();
}

}  // namespace druse
