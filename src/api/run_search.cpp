#include "api/run_search.hpp"

#include <fmt/ranges.h>

#include <fstream>

#include "api/search_problem.hpp"
#include "base/threads.hpp"
#include "search/search.hpp"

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
  if (std::filesystem::exists(folder / store_file_name)) return;
  for (const auto* name : {"best", "generations.txt"}) {
    if (std::filesystem::exists(folder / name))
      fail("{} is not from a search, and would be replaced; use --out for a new folder", (folder / name).string());
  }
}

/// The last that has a ranking. Only the time limit excuses one that has none.
int stage_reached(const PreparedSearch& prepared, const Ledger& ledger, bool was_cut_short) {
  const int stages = static_cast<int>(prepared.engine_names.size());
  for (int stage = 1; stage <= stages; ++stage) {
    if (!ledger.ranking(stage).empty()) continue;
    if (was_cut_short && stage > 1) return stage - 1;
    fail("no structure could be relaxed with {}: {} of {} candidates failed, most because {}",
         prepared.engine_names[stage - 1], ledger.failures(), ledger.records(), ledger.commonest_failure());
  }
  return stages;
}

SearchResult result_of(const PreparedSearch& prepared, const Search& search, const Store& store, int last_stage) {
  const Problem& problem = prepared.problem;
  const Ledger& ledger = search.ledger();
  SearchResult result{.folder = prepared.folder,
                      .ranking = RankingSelection{ranked_files, last_stage}.read(store),
                      .engine = prepared.engine_names[last_stage - 1],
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

}  // namespace

SearchResult run_search(const SearchSettings& settings, Progress& progress, const std::atomic<bool>& is_interrupted) {
  const Stopwatch clock;
  const PreparedSearch prepared = prepare_search(settings);
  const Problem& problem = prepared.problem;
  make_folder(prepared.folder);
  refuse_foreign_files(prepared.folder);
  const FileLock lock(prepared.folder / "search.lock");
  if (!lock.acquired())
    fail("another search is running in {}; wait for it, or use --out for a new folder", prepared.folder.string());
  const auto store = create_store(prepared.folder);
  if (store->settings().is_null()) store->set_settings(prepared.identity);
  refuse_changed_settings(store->settings(), prepared);

  const int threads = std::min(thread_count(settings.threads), settings.window);
  progress.say(fmt::format("Searching {} at {} GPa with {}, on {} thread{}.", problem.written.formula(),
                           settings.pressure, fmt::join(prepared.engine_names, ", then "), threads,
                           threads > 1 ? "s" : ""));
  if (problem.is_guided) {
    progress.say(fmt::format("The search runs on {} learned from single evaluations, which are called samples.",
                             prepared.guide_name.empty() ? "a model" : prepared.guide_name + ", with a correction"));
  }
  if (threads < thread_count(settings.threads))
    progress.say("No more can work at once; a new search with a larger --window would use the rest.");
  progress.say(fmt::format("Cells: {}.", describe_sizes(problem)));
  progress.say(store->last_id() > 0
                   ? fmt::format("Resuming {}, which holds {} structures.", prepared.folder.string(), store->last_id())
                   : fmt::format("Results go to {}.", prepared.folder.string()));

  const auto executor = make_thread_executor(threads, [&] { return problem.workshop.make_worker(threads); });
  RunFiles files(prepared, progress);
  Search search(problem, {*store, *executor, threads, files, is_interrupted});
  Search::Ending ending = search.run();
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
