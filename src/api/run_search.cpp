#include "api/run_search.hpp"

#include <fmt/ranges.h>

#include "api/farm_plan.hpp"
#include "api/phonon_finalists.hpp"
#include "api/search_session.hpp"

namespace druse {
namespace {

std::string describe_sizes(const Problem& problem) {
  const auto& sizes = problem.sizes;
  const Blocks& blocks = problem.blocks();
  if (blocks.is_mixture()) return fmt::format("{} compositions, of up to {} atoms", sizes.size(), problem.most_atoms());
  const bool is_range = sizes.size() > 2 && sizes.back() - sizes.front() + 1 == std::ssize(sizes);
  return fmt::format(
      "{} formula unit{} of {}, up to {}",
      is_range ? fmt::format("{} to {}", sizes.front(), sizes.back()) : fmt::to_string(fmt::join(sizes, ", ")),
      sizes.back() > 1 ? "s" : "", blocks.name(), blocks.cell(sizes.back()).formula());
}

/// The last that has a ranking. Only the time limit excuses one that has none.
int stage_reached(const PreparedSearch& prepared, const Ledger& ledger, bool was_cut_short) {
  const int stages = static_cast<int>(prepared.engines.size());
  for (int stage = 1; stage <= stages; ++stage) {
    if (!ledger.ranking(stage).empty()) continue;
    if (was_cut_short && stage > 1) return stage - 1;
    fail("no structure could be relaxed with {}: {} of {} candidates failed, most because {}",
         prepared.engines[stage - 1].name, ledger.failures(), ledger.records(), ledger.commonest_failure());
  }
  return stages;
}

void announce(const SearchSession& session) {
  const PreparedSearch& prepared = session.prepared();
  const Problem& problem = prepared.problem;
  Progress& progress = session.progress();
  std::vector<std::string> names(prepared.engines.size());
  std::ranges::transform(prepared.engines, names.begin(), &LoadedEngine::name);
  progress.say(fmt::format("Searching {} at {} GPa with {}, {}.", problem.name(), problem.settings.pressure(),
                           fmt::join(names, ", then "), session.farm().description));
  if (problem.is_guided) {
    progress.say(fmt::format("The search runs on {} learned from single evaluations, which are called samples.",
                             prepared.guide ? prepared.guide->name + ", with a correction" : "a model"));
  }
  progress.say(fmt::format("Cells: {}.", describe_sizes(problem)));
  const RecordId stored = session.store().last_id();
  progress.say(stored > 0 ? fmt::format("Resuming {}, which holds {} structures.", prepared.folder.string(), stored)
                          : fmt::format("Results go to {}.", prepared.folder.string()));
}

}  // namespace

std::string describe_search(const SearchSettings& settings) { return describe_farm(prepare_search(settings)); }

void conclude(SearchSession& session, SearchResult& result) {
  check_finalists(session);
  session.check_interruption();
  const PreparedSearch& prepared = session.prepared();
  const Problem& problem = prepared.problem;
  const Ledger& ledger = session.search().ledger();
  const int last_stage = stage_reached(prepared, ledger, result.was_cut_short);
  session.finish(last_stage);
  result.folder = prepared.folder;
  result.pressure = problem.settings.pressure();
  result.ranking = RankingSelection{ranked_files, last_stage}.read(session.store(), prepared.folder);
  result.engine = prepared.engines[last_stage - 1].name;
  result.ranked_before = last_stage > 1 ? ledger.ranking(last_stage - 1).size() : 0;
  result.relaxations = ledger.relaxations();
  result.failures = ledger.failures();
  result.sizes = problem.sizes;
  result.best_has_largest_size = std::ranges::any_of(result.ranking, [&](const RankedStructure& ranked) {
    return ranked.is_stable && ranked.record.structure.size() >= problem.most_atoms();
  });
  if (result.unconfirmed_stage >= last_stage) result.unconfirmed_stage = 0;
  result.evaluations = result.dear_evaluations = 0;
  for (int stage = 1; stage <= std::ssize(problem.keeps); ++stage) {
    result.evaluations += ledger.evaluations(stage);
    if (!problem.workshop.stages[stage - 1]->is_cheap()) result.dear_evaluations += ledger.evaluations(stage);
  }
  if (const Guide* guide = session.search().guide())
    result.guidance = {guide->samples().tried(), guide->samples().recent_error()};
}

SearchResult run_search(const SearchSettings& settings, Progress& progress, const std::atomic<bool>& is_interrupted) {
  const Stopwatch clock;
  SearchSession session(settings, progress, is_interrupted);
  announce(session);
  Search::Ending ending = session.search().run();
  SearchResult result{.stopped_because = std::move(ending.reason),
                      .was_cut_short = ending.was_cut_short,
                      .unconfirmed_stage = ending.unconfirmed_stage};
  conclude(session, result);
  result.seconds = clock.seconds();
  return result;
}

}  // namespace druse
