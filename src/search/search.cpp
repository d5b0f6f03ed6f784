#include "search/search.hpp"

#include <utility>

#include "search/finals.hpp"
#include "search/stopping.hpp"

namespace druse {

Search::Search(const Problem& problem, const SearchSite& site)
    : problem_(problem),
      runner_(problem, site),
      guide_(problem.is_guided ? std::make_unique<Guide>(problem, runner_) : nullptr),
      planner_(problem) {
  recall_store();
}

Search::Ending Search::run() {
  Ending ending;
  keeping_results([&] {
    std::string reason = guide_ ? guide_->explore() : explore();
    Finals finals(problem_, runner_, guide_.get());
    if (!runner_.site().is_interrupted) finals.run();
    ending = {std::move(reason), finals.was_cut_short(), finals.unconfirmed_stage()};
  });
  return ending;
}

void Search::relax(std::vector<Job> jobs, const std::string& activity) {
  std::erase_if(jobs, [&](const Job& job) { return ledger().has_done(job.record.job); });
  if (jobs.empty()) return;
  const Runner::Batch batch{.activity = activity, .stage = jobs[0].order.stage};
  keeping_results([&] {
    runner_.run(std::move(jobs), batch);
    if (problem_.workshop.stages[batch.stage - 1]->is_cheap())
      Finals(problem_, runner_, nullptr).check_for_saddles(batch.stage);
  });
}

void Search::keeping_results(const std::function<void()>& work) {
  try {
    work();
  } catch (const StoreError&) {
    throw;
  } catch (const std::runtime_error&) {
    runner_.salvage();
    throw;
  }
}

void Search::plan() {
  Job job = planner_.plan();
  const std::int64_t number = job.record.plan;
  planned_.emplace(number, std::move(job));
}

void Search::recall_store() {
  while (std::ssize(planned_) < problem_.settings.window) plan();
  runner_.site().store.for_each_record([&](Record&& record) {
    runner_.ledger().recall(record);
    if (guide_ && record.generation > 0) guide_->recall(record);
    if (!record.job.empty()) return;
    planned_.erase(record.plan);
    take(record);
  });
}

void Search::take(const Record& record) {
  planner_.learn(record);
  plan();

  if (record.generation != generation_.number) generation_ = {.number = record.generation};
  generation_.relaxations = planner_.results();
  generation_.count(record, planner_.leaders().floor_for(record));
  generation_.lowest_so_far = planner_.leaders().lowest();
  if (generation_.relaxations % problem_.settings.population == 0) runner_.site().observer.generation_done(generation_);
}

std::string Search::explore() {
  // Dear finalists get half of the time.
  const double share = problem_.first_dear_stage() > 0 && problem_.keeps.size() > 1 ? 0.5 : 1;
  const Runner::Batch batch{.activity = "searching",
                            .is_late = [&] { return runner_.has_used(share) && !planner_.leaders().empty(); }};
  std::string reason = breed(batch);
  if (generation_.relaxations % problem_.settings.population != 0) runner_.site().observer.generation_done(generation_);
  runner_.finish(batch);
  return reason;
}

std::string Search::breed(const Runner::Batch& batch) {
  if (auto reason = reason_to_stop(problem_, planner_)) return *reason;
  while (true) {
    for (auto& [number, job] : std::exchange(planned_, {})) runner_.submit(std::move(job));
    std::optional<Record> record = runner_.next(batch, problem_.takes_results_in_order);
    if (!record) {
      return runner_.site().is_interrupted
                 ? "it was interrupted"
                 : fmt::format("the limit of {:g} s was {}", problem_.settings.time.value_or(0),
                               runner_.has_used(1) ? "reached" : "near");
    }
    record->generation = planner_.results() / problem_.settings.population + 1;
    runner_.ledger().add(*record);
    take(*record);
    if (auto reason = reason_to_stop(problem_, planner_)) return *reason;
  }
}

}  // namespace druse
