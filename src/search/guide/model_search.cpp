#include "search/guide/model_search.hpp"

#include "search/guide/niche.hpp"
#include "search/job_queue.hpp"
#include "search/planner.hpp"

namespace druse {
namespace {

constexpr std::size_t minima_kept = 200;
constexpr std::size_t kept_in_niche = 3;
constexpr double plausible_height = 1.5;  // eV/atom
constexpr Likeness same_minimum{0.003, 0.01};

}  // namespace

std::vector<Record> ModelSearch::run(const Problem& problem, const std::function<bool()>& gives_up) const {
  Problem own = problem;
  own.settings.seed = seed;
  own.seeds = seeds;
  own.workshop.stages = {model};
  own.workshop.convergence = {.max_evaluations = 400};
  Planner planner(own);
  const auto executor = make_thread_executor(threads, [&] { return own.workshop.make_worker(threads); });
  JobQueue queue(*executor);
  std::deque<Job> planned;
  Ranking minima(minima_kept, same_minimum);
  std::map<Niche, Ranking> niches;
  std::vector<Demotion> ignored;
  const auto count = relaxations + std::ssize(seeds);
  for (RecordId id = 1; id <= count; ++id) {
    while (std::ssize(planned) < std::min<std::int64_t>(own.settings.window, count - id + 1)) {
      Order& order = planned.emplace_back(planner.plan()).order;
      // What the model thinks poorly of may be what it does not know.
      if (order.origin == Operator::random && !minima.empty())
        order.give_up_above = std::max(order.give_up_above, minima.best().enthalpy + plausible_height);
      queue.submit(order);
    }
    std::optional<Record> record = queue.next(planned.front(), gives_up);
    if (!record) return {};
    planned.pop_front();
    record->id = id;
    planner.learn(*record);
    // The model itself is rougher than a rough relaxation.
    if (record->status == Status::rough) record->status = Status::relaxed;
    if (record->status != Status::relaxed) continue;
    minima.admit(*record, ignored);
    niches.try_emplace(niche_of(record->structure), kept_in_niche, same_minimum).first->second.admit(*record, ignored);
  }
  std::vector<Record> found;
  found.reserve(minima.size());
  for (const SharedRecord& record : minima.first(minima_kept)) found.push_back(*record);
  for (const auto& [niche, lowest] : niches) {
    for (const SharedRecord& record : lowest.first(kept_in_niche)) {
      if (record->enthalpy > minima.worst().enthalpy && record->enthalpy < minima.best().enthalpy + plausible_height)
        found.push_back(*record);
    }
  }
  return found;
}

}  // namespace druse
