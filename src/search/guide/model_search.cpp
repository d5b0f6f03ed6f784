#include "search/guide/model_search.hpp"

#include "engines/learned/model_document.hpp"
#include "search/guide/niche.hpp"
#include "search/job_queue.hpp"
#include "search/planner.hpp"
#include "search/worker.hpp"
#include "store/documents.hpp"

namespace druse {
namespace {

constexpr std::size_t minima_kept = 200;
constexpr std::size_t kept_in_niche = 3;
constexpr double plausible_height = 1.5;  // eV/atom
constexpr Likeness same_minimum{0.003, 0.01};

std::vector<Record> minima_of(const Problem& own, int relaxations, int threads, const TaskLink& link) {
  Planner planner(own);
  const auto executor = make_thread_executor(threads, [&] { return make_worker(own, threads); });
  JobQueue queue(*executor);
  const auto gives_up = [&] {
    link.checkpoint();
    return false;
  };
  const bool is_mixture = own.blocks().is_mixture();
  Standings minima(own.blocks(), is_mixture ? minima_kept / 10 : minima_kept, same_minimum);
  std::map<std::pair<int, Niche>, Ranking> niches;
  std::vector<Demotion> ignored;
  const auto count = std::int64_t{relaxations} * own.blocks().size() + std::ssize(own.seeds);
  for (RecordId id = 1, planned = 0; id <= count; ++id) {
    for (; planned < std::min<std::int64_t>(id - 1 + SearchSettings::usual_window, count); ++planned) {
      Job job = planner.plan();
      Order& order = job.order;
      // What the model thinks poorly of may be what it does not know.
      if (order.origin == Operator::random && !minima.empty())
        order.give_up_above = std::max(
            order.give_up_above, minima.hull().floor_at(own.blocks().fractions_of(order.units)) + plausible_height);
      queue.submit(std::move(job));
    }
    std::optional<Record> record = queue.next(gives_up);
    if (!record) return {};
    record->id = id;
    planner.learn(*record);
    // The model itself is rougher than a rough relaxation.
    if (record->status == Status::rough) record->status = Status::relaxed;
    if (record->status != Status::relaxed) continue;
    minima.admit(*record, ignored);
    niches
        .try_emplace({own.blocks().proportions_of(record->structure), niche_of(record->structure)}, kept_in_niche,
                     same_minimum)
        .first->second.admit(*record, ignored);
  }
  std::vector<Record> found;
  found.reserve(minima.size());
  for (const SharedRecord& record : minima.first(minima_kept)) found.push_back(*record);
  double highest = 0;
  for (const Record& record : found) highest = std::max(highest, minima.height_of(record));
  for (const auto& [niche, lowest] : niches) {
    for (const SharedRecord& record : lowest.first(is_mixture ? 1 : kept_in_niche)) {
      const double height = minima.height_of(*record);
      if (height > highest && height < plausible_height) found.push_back(*record);
    }
  }
  return found;
}

}  // namespace

Task ModelSearch::as_task(int cores) const {
  Document input = {
      {"model", model_document(model)}, {"seeds", Document::array()}, {"seed", seed}, {"relaxations", relaxations}};
  for (const Structure& structure : seeds) input["seeds"].push_back(Document::binary(packed(structure)));
  return {0, task_kind, std::move(input), {cores}};
}

Document ModelSearch::carry_out(const Task& task, const TaskLink& link, const Problem& problem) {
  Problem own = problem;
  own.settings.seed = task.input.at("seed");
  own.seeds.clear();
  for (const Document& seed : task.input.at("seeds")) own.seeds.push_back(unpacked_structure(seed.get_binary()));
  own.workshop.stages = {model_in(task.input.at("model"), problem.given_guide)};
  own.workshop.convergence = {.max_evaluations = 400};
  Document output = {{"minima", Document::array()}};
  for (const Record& minimum : minima_of(own, task.input.at("relaxations"), task.size.cores, link))
    output["minima"].push_back(record_document(minimum));
  return output;
}

std::vector<Record> ModelSearch::minima_in(const Document& output) {
  std::vector<Record> minima(output.at("minima").size());
  std::ranges::transform(output.at("minima"), minima.begin(), record_in);
  return minima;
}

}  // namespace druse
