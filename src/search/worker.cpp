#include "search/worker.hpp"

#include "base/compression.hpp"
#include "search/candidate_maker.hpp"
#include "search/force_tasks.hpp"
#include "search/guide/model_search.hpp"
#include "search/job_engine.hpp"
#include "store/documents.hpp"

namespace druse {
namespace {

/// It must fit into one of MongoDB's documents.
constexpr std::size_t largest_stored_file = 15'000'000;

CompressedFiles for_the_store(const NamedFiles& files) {
  CompressedFiles stored;
  for (const auto& [name, content] : files) {
    // Of one that is too large, the end is kept.
    for (std::string_view rest = content; (stored[name] = compressed(rest)).size() > largest_stored_file;)
      rest.remove_prefix(rest.size() / 2);
  }
  return stored;
}

Document candidate_output(const Task& task, const TaskLink& link, const Workshop& workshop, Engine& engine) {
  const Order order = Order::in(task, workshop.blocks);
  JobEngine named(engine, workshop.blocks.cell(order.units), order.known, [&](const Observation& seen) {
    link.send_interim(evaluation_document({order.name, order.stage, seen}));
    link.checkpoint();
  });
  auto [record, hope] = carry_out(order, workshop, order.name.empty() ? engine : named);
  record.files = for_the_store(engine.kept_files());
  Document output = outcome_document(record);
  if (hope) mark_fault(output, *hope);
  return output;
}

}  // namespace

Worker make_worker(const Problem& problem, int threads) {
  std::vector<std::shared_ptr<Engine>> engines;
  engines.reserve(problem.workshop.stages.size());
  for (const auto& prototype : problem.workshop.stages) engines.push_back(prototype->clone());
  // Each worker has its own queue, so candidates share a card, and cards share the candidates.
  const bool is_cheap = std::ranges::all_of(engines, &Engine::is_cheap);
  return [&problem, engines, threads, device = is_cheap ? BandDevice() : open_band_device(problem.settings.device)](
             const Task& task, const TaskLink& link) {
    if (task.kind == ModelSearch::task_kind) return ModelSearch::carry_out(task, link, problem);
    Engine& engine = *engines.at(task.input.value("stage", 1) - 1);
    const int cores = task.size.cores;
    engine.attach(
        {cores, std::max(1, threads / cores), [&](std::string_view /*status*/) { link.checkpoint(); }, device});
    Document output = task.kind == ForceTasks::kind ? ForceTasks::carry_out(task, engine)
                                                    : candidate_output(task, link, problem.workshop, engine);
    if (!engine.is_cheap()) engine.reset();  // frees its orbitals
    return output;
  };
}

}  // namespace druse
