#include "api/run_search.hpp"

#include <fmt/ranges.h>

#include <fstream>

#include "api/farm_plan.hpp"
#include "base/threads.hpp"
#include "search/search.hpp"
#include "search/worker.hpp"

namespace druse {
namespace {

/// Keeps the text files of a run's folder, and the screen, in step with the store. All of them can be made again.
class RunFiles final : public SearchObserver {
 public:
  RunFiles(const PreparedSearch& search, Progress& progress)
      : search_(search),
        progress_(progress),
        summaries_(search.folder / "generations.txt"),
        written_ids_(ranked_files) {
    summaries_ << summary_heading();
    make_folder(ranked_file(search.folder, 1).parent_path());
  }

  void generation_done(const GenerationSummary& summary) override { summaries_ << summary_line(summary); }

  void guided(const GuideSummary& summary) override { progress_.update(summary); }

  void stored(std::string_view activity, const Ledger& ledger, int stage) override {
    if (!summaries_.flush()) fail("cannot write {}; is the disk full?", (search_.folder / "generations.txt").string());
    write_best(ledger.ranking(stage));
    progress_.update(activity, ledger, stage);
  }

  void write_best(const Ranking& ranking) {
    const auto best = ranking.first(ranked_files);
    for (int i = 0; i < ranked_files && !best.empty(); ++i) {
      const Path file = ranked_file(search_.folder, i + 1);
      if (i >= std::ssize(best)) {
        std::filesystem::remove(file);
        written_ids_[i] = 0;
      } else if (written_ids_[i] != best[i]->id) {
        write_text(file, format_record(Format::cif, *best[i], search_.problem.settings.pressure));
        written_ids_[i] = best[i]->id;
      }
    }
  }

 private:
  const PreparedSearch& search_;
  Progress& progress_;
  std::ofstream summaries_;
  std::vector<RecordId> written_ids_;
};

std::string describe_sizes(const Problem& problem) {
  const auto& sizes = problem.sizes;
  const bool is_range = sizes.size() > 2 && sizes.back() - sizes.front() + 1 == std::ssize(sizes);
  return fmt::format(
      "{} formula unit{} of {}, up to {}",
      is_range ? fmt::format("{} to {}", sizes.front(), sizes.back()) : fmt::to_string(fmt::join(sizes, ", ")),
      sizes.back() > 1 ? "s" : "", problem.workshop.unit.formula(),
      problem.workshop.unit.with_units(sizes.back()).formula());
}

/// A search replaces files with these names, so it must not start among somebody else's.
void refuse_foreign_files(const Path& folder) {
  if (std::filesystem::exists(folder / store_file_name) || std::filesystem::exists(folder / store_pointer_name)) return;
  for (const auto* name : {"best", "generations.txt"}) {
    if (std::filesystem::exists(folder / name))
      fail("{} is not from a search, and would be replaced; use --out for a new folder", (folder / name).string());
  }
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

SearchResult result_of(const PreparedSearch& prepared, const Search& search, const Store& store, int last_stage) {
  const Problem& problem = prepared.problem;
  const Ledger& ledger = search.ledger();
  SearchResult result{.folder = prepared.folder,
                      .ranking = RankingSelection{ranked_files, last_stage}.read(store),
                      .engine = prepared.engines[last_stage - 1].name,
                      .ranked_before = last_stage > 1 ? ledger.ranking(last_stage - 1).size() : 0,
                      .relaxations = ledger.relaxations(),
                      .failures = ledger.failures(),
                      .sizes = problem.sizes};
  result.best_has_largest_size = result.ranking[0].record.structure.size() >= problem.most_atoms();
  for (int stage = 1; stage <= std::ssize(problem.keeps); ++stage) {
    result.evaluations += ledger.evaluations(stage);
    if (!problem.workshop.stages[stage - 1]->is_cheap()) result.dear_evaluations += ledger.evaluations(stage);
  }
  if (const Guide* guide = search.guide())
    result.guidance = {guide->samples().tried(), guide->samples().recent_error()};
  return result;
}

/// A search waits longer for a server that has answered it before.
StorePatience patience_with(Progress& progress, const std::atomic<bool>& is_interrupted, const bool& has_started) {
  return [&, told_at = 0.0](double seconds, const std::string& message) mutable {
    const double longest = has_started ? 1800 : 20;
    if (told_at == 0 || seconds < told_at)
      progress.say(fmt::format("Waiting up to {:g} s for the store. {}", longest, message));
    told_at = seconds;
    return seconds < longest && (!is_interrupted || seconds < 10);
  };
}

void announce(const PreparedSearch& prepared, const Store& store, const std::string& place, Progress& progress) {
  const Problem& problem = prepared.problem;
  std::vector<std::string> names(prepared.engines.size());
  std::ranges::transform(prepared.engines, names.begin(), &LoadedEngine::name);
  progress.say(fmt::format("Searching {} at {} GPa with {}, {}.", problem.written.formula(), problem.settings.pressure,
                           fmt::join(names, ", then "), place));
  if (problem.is_guided) {
    progress.say(fmt::format("The search runs on {} learned from single evaluations, which are called samples.",
                             prepared.guide ? prepared.guide->name + ", with a correction" : "a model"));
  }
  progress.say(fmt::format("Cells: {}.", describe_sizes(problem)));
  progress.say(store.last_id() > 0
                   ? fmt::format("Resuming {}, which holds {} structures.", prepared.folder.string(), store.last_id())
                   : fmt::format("Results go to {}.", prepared.folder.string()));
}

struct Farm {
  std::unique_ptr<Executor> executor;
  TaskSizes sizes;
  int threads;
  std::string description;
};

Farm open_farm(PreparedSearch& prepared, Store& store, const FarmHost& host) {
  const SearchSettings& settings = prepared.problem.settings;
  Farm farm{.sizes = task_sizes(prepared, {}), .threads = thread_count(settings.threads)};
  // What can be refused is, before anything is submitted.
  const bool is_new = !store.has_results_of(1);
  size_to_farm(prepared, is_new ? Document() : store.settings(), 0);
  settle_identity(store, prepared);
  note_store_in(prepared.folder, store);
  if (const Arguments unused = settings.farm.unused_keys(); !unused.empty())
    host.say(fmt::format("This kind of farm has no use for: {}.", fmt::join(unused, ", ")));
  int slots = farm.threads;
  if (settings.farm.chosen_kind() == FarmKind::threads) {
    farm.threads = std::min(farm.threads, settings.window);
    // The sizes may have been written for a cluster.
    for (int* cores : {&farm.sizes.generate, &farm.sizes.evaluate}) *cores = std::min(*cores, farm.threads);
    for (TaskSize& size : farm.sizes.stages) size.cores = std::min(size.cores, farm.threads);
    farm.executor = make_thread_executor(farm.threads, [&] { return make_worker(prepared.problem, farm.threads); });
    farm.description = fmt::format("on {} thread{}", farm.threads, farm.threads > 1 ? "s" : "");
  } else {
    auto scheduler = make_scheduler(settings.farm, host);
    farm.sizes = task_sizes(prepared, scheduler->nodes());
    slots = scheduler->slots({farm.sizes.evaluate, farm.sizes.stages[0].starts_steps});
    if (settings.farm.tasks > 0) slots = std::min(slots, settings.farm.tasks);
    if (is_new) size_to_farm(prepared, Document(), slots);
    settle_identity(store, prepared);
    farm.executor = make_dispatcher(std::move(scheduler), worker_setup(prepared), settings.farm, host);
    farm.description = fmt::format("on {} slot{}, with {} {}", slots, slots > 1 ? "s" : "",
                                   prepared.problem.is_guided ? "batch" : "window",
                                   prepared.problem.is_guided ? std::max(settings.batch, 4) : settings.window);
  }
  if (slots > settings.window && !prepared.problem.is_guided)
    host.say(fmt::format("Only {} can work at once; a new search with a larger --window would use the rest.",
                         settings.window));
  return farm;
}

}  // namespace

std::string describe_search(const SearchSettings& settings) { return describe_farm(prepare_search(settings)); }

SearchResult run_search(const SearchSettings& settings, Progress& progress, const std::atomic<bool>& is_interrupted) {
  const Stopwatch clock;
  PreparedSearch prepared = prepare_search(settings);
  std::ignore = task_sizes(prepared, {});
  make_folder(prepared.folder);
  refuse_foreign_files(prepared.folder);
  const FileLock lock(prepared.folder / lock_file_name);
  if (!lock.acquired())
    fail("another search is running in {}; wait for it, or use --out for a new folder", prepared.folder.string());
  bool has_started = false;
  const auto store =
      create_store(prepared.folder, settings.store, patience_with(progress, is_interrupted, has_started));
  has_started = true;
  Farm farm = open_farm(prepared, *store,
                        {[&](std::string_view line) { progress.say(line); }, [&] { return is_interrupted.load(); }});
  announce(prepared, *store, farm.description, progress);

  RunFiles files(prepared, progress);
  Search search(prepared.problem, {*store, *farm.executor, farm.threads, files, is_interrupted, farm.sizes});
  Search::Ending ending = search.run();
  farm.executor.reset();
  if (is_interrupted) {
    fail("interrupted, with {} structures stored in {}; the same command resumes", search.ledger().records(),
         prepared.folder.string());
  }
  const int last_stage = stage_reached(prepared, search.ledger(), ending.was_cut_short);
  files.write_best(search.ledger().ranking(last_stage));
  SearchResult result = result_of(prepared, search, *store, last_stage);
  result.stopped_because = std::move(ending.reason);
  result.was_cut_short = ending.was_cut_short;
  result.unconfirmed_stage = ending.unconfirmed_stage;
  result.seconds = clock.seconds();
  return result;
}

}  // namespace druse
