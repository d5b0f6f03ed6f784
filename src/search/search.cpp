#include "search/search.hpp"

#include "search/finals.hpp"
#include "search/stopping.hpp"

namespace druse {

Search::Search(const Problem& problem, const SearchSite& site)
    : problem_(problem),
      runner_(problem, site),
      guide_(problem.is_guided ? std::make_unique<Guide>(problem, runner_) : nullptr),
      planner_(problem) {}

Search::Ending Search::run() {
  recall_store();
  std::string reason = guide_ ? guide_->explore() : explore();
  Finals finals(problem_, runner_, guide_.get());
  if (!runner_.site().is_interrupted) finals.run();
  return {std::move(reason), finals.was_cut_short(), finals.unconfirmed_stage()};
}

void Search::recall_store() {
  while (std::ssize(planned_) < problem_.settings.window) planned_.push_back(planner_.plan());
  runner_.site().store.for_each_record([&](Record&& record) {
    runner_.ledger().recall(record);
    if (guide_ && record.generation > 0) guide_->recall(record);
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
  generation_.count(record);
  if (!planner_.leaders().empty()) generation_.lowest_so_far = planner_.leaders().best().enthalpy;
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
  for (Job& job : planned_) runner_.submit(job);
  while (true) {
    std::optional<Record> record = runner_.next(planned_.front(), batch);
    if (!record) {
      return runner_.site().is_interrupted
                 ? "it was interrupted"
                 : fmt::format("the limit of {:g} s was {}", problem_.settings.time.value_or(0),
                               runner_.has_used(1) ? "reached" : "near");
    }
    planned_.pop_front();
    runner_.ledger().add(*record);
    take(*record);
    if (auto reason = reason_to_stop(problem_, planner_)) return *reason;
    runner_.submit(planned_.back());
  }
}

}  // namespace druse
