#include "api/search_session.hpp"

#include <fmt/ranges.h>

#include <utility>

#include "api/farm_plan.hpp"
#include "api/report.hpp"
#include "api/results.hpp"
#include "base/threads.hpp"
#include "search/worker.hpp"

namespace druse {
namespace {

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

}  // namespace

Farm open_farm(PreparedSearch& prepared, const FarmHost& host, const Document& stored,
               const std::function<void()>& settle) {
  const SearchSettings& settings = prepared.problem.settings;
  Farm farm{.sizes = task_sizes(prepared, {}), .threads = thread_count(settings.threads)};
  // What can be refused is, before anything is submitted.
  size_to_farm(prepared, stored, 0);
  settle();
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
    if (stored.is_null()) size_to_farm(prepared, stored, slots);
    settle();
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

void claim_folder(const Path& folder, std::optional<FileLock>& lock) {
  make_folder(folder);
  const auto has = [&](const char* name) { return std::filesystem::exists(folder / name); };
  const bool is_own = has(store_file_name) || has(store_pointer_name) || !RunNotes::of(folder).series.empty();
  for (const auto* name : {"best", "generations.txt", "phonons", report_file_name}) {
    if (!is_own && has(name))
      fail("{} is not from a search, and would be replaced; use --out for a new folder", (folder / name).string());
  }
  if (!lock.emplace(folder / lock_file_name).acquired())
    fail("another search is running in {}; wait for it, or use --out for a new folder", folder.string());
}

SearchSession::SearchSession(const SearchSettings& settings, Progress& progress,
                             const std::atomic<bool>& is_interrupted)
    : progress_(progress),
      is_interrupted_(is_interrupted),
      prepared_(prepare_search(settings)),
      notes_{.command = settings.command_line, .is_finished = false} {
  const Path& folder = prepared_.folder;
  std::ignore = task_sizes(prepared_, {});
  refuse_series(folder);
  claim_folder(folder, lock_);
  store_ = create_store(folder, settings.store, patience_with(progress, is_interrupted, has_store_answered_));
  has_store_answered_ = true;
  for (const LoadedEngine& engine : prepared_.engines) notes_.engines.push_back(engine.name);
  const FarmHost host{[&](std::string_view line) { progress.say(line); }, [&] { return is_interrupted.load(); }};
  farm_ = open_farm(prepared_, host, store_->has_results_of(1) ? store_->settings() : Document(), [&] {
    settle_identity(*store_, prepared_);
    note_store_in(folder, *store_);
    notes_.write(folder);
  });
  search_ = std::make_unique<Search>(
      prepared_.problem, SearchSite{*store_, *farm_.executor, farm_.threads, files_.emplace(prepared_, progress),
                                    is_interrupted, farm_.sizes});
}

void SearchSession::check_interruption() const {
  if (is_interrupted_)
    fail("interrupted, with {} structures stored in {}; the same command resumes", search_->ledger().records(),
         prepared_.folder.string());
}

void SearchSession::finish(int stage) {
  farm_.executor.reset();
  if (files_) files_->write_best(search_->ledger().ranking(stage));
  notes_.is_finished = true;
  notes_.write(prepared_.folder);
}

SearchSession::Files::Files(const PreparedSearch& search, Progress& progress)
    : search_(search), progress_(progress), summaries_(search.folder / "generations.txt") {
  summaries_ << summary_heading();
  make_folder(ranked_file(search.folder, 1).parent_path());
}

void SearchSession::Files::generation_done(const GenerationSummary& summary) { summaries_ << summary_line(summary); }

void SearchSession::Files::stored(std::string_view activity, const Ledger& ledger, int stage) {
  if (!summaries_.flush()) fail("cannot write {}; is the disk full?", (search_.folder / "generations.txt").string());
  write_best(ledger.ranking(stage));
  progress_.update(activity, ledger, stage);
}

void SearchSession::Files::write_best(const Standings& ranking) {
  const auto best = ranking.first(ranked_files);
  if (best.empty()) return;
  written_ids_.resize(best.size());
  for (int i = 0; i < std::ssize(best); ++i) {
    if (std::exchange(written_ids_[i], best[i]->id) == best[i]->id) continue;
    write_text(ranked_file(search_.folder, i + 1),
               format_record(Format::cif, *best[i], search_.problem.settings.pressure()));
  }
  for (int rank = static_cast<int>(best.size()) + 1; std::filesystem::remove(ranked_file(search_.folder, rank));)
    ++rank;
}

}  // namespace druse
