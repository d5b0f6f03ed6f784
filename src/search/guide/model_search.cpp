#include "search/guide/model_search.hpp"

#include "search/job_queue.hpp"
#include "search/planner.hpp"

namespace druse {
namespace {

constexpr std::size_t minima_kept = 200;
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
  std::vector<Demotion> ignored;
  const auto count = relaxations + std::ssize(seeds);
  for (RecordId id = 1; id <= count; ++id) {
    while (std::ssize(planned) < std::min<std::int64_t>(own.settings.window, count - id + 1))
      queue.submit(planned.emplace_back(planner.plan()).order);
    std::optional<Record> record = queue.next(planned.front(), gives_up);
    if (!record) return {};
    planned.pop_front();
    record->id = id;
    planner.learn(*record);
    // The model itself is rougher than a rough relaxation.
    if (record->status == Status::rough) record->status = Status::relaxed;
    minima.admit(*record, ignored);
  }
  std::vector<Record> found;
  found.reserve(minima.size());
  for (const SharedRecord& record : minima.first(minima_kept)) found.push_back(*record);
  return found;
}

}  // namespace druse
