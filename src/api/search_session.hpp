#pragma once

#include <fstream>

#include "api/run_notes.hpp"
#include "api/search_problem.hpp"
#include "farm/scheduler.hpp"
#include "report/progress.hpp"
#include "search/search.hpp"

namespace druse {

/// The workers of a search.
struct Farm {
  std::unique_ptr<Executor> executor;
  TaskSizes sizes;
  int threads;
  std::string description;
};

/// `settle` is called when the window and the batch have been chosen, and may refuse them. `stored` holds those of a
/// search that has results, or is null.
Farm open_farm(PreparedSearch& prepared, const FarmHost& host, const Document& stored,
               const std::function<void()>& settle);

/// A search at one pressure, with its folder locked and its store and its farm open.
class SearchSession {
 public:
  SearchSession(const SearchSettings& settings, Progress& progress, const std::atomic<bool>& is_interrupted);

  [[nodiscard]] const PreparedSearch& prepared() const { return prepared_; }
  [[nodiscard]] const Store& store() const { return *store_; }
  [[nodiscard]] const Farm& farm() const { return farm_; }
  [[nodiscard]] Progress& progress() const { return progress_; }
  [[nodiscard]] const std::atomic<bool>& is_interrupted() const { return is_interrupted_; }
  [[nodiscard]] Search& search() const { return *search_; }

  /// Throws, saying how to resume, if the user has interrupted.
  void check_interruption() const;

  /// Gives up the farm, and writes the best of this stage to files.
  void finish(int stage);

 private:
  /// Keeps the text files of a run's folder, and the screen, in step with the store. All of them can be made again.
  class Files final : public SearchObserver {
   public:
    Files(const PreparedSearch& search, Progress& progress);

    void generation_done(const GenerationSummary& summary) override;
    void guided(const GuideSummary& summary) override { progress_.update(summary); }
    void stored(std::string_view activity, const Ledger& ledger, int stage) override;
    void write_best(const Standings& ranking);

   private:
    const PreparedSearch& search_;
    Progress& progress_;
    std::ofstream summaries_;
    std::vector<RecordId> written_ids_;
  };

  Progress& progress_;
  const std::atomic<bool>& is_interrupted_;
  PreparedSearch prepared_;
  RunNotes notes_;
  std::optional<FileLock> lock_;
  bool has_store_answered_ = false;
  std::unique_ptr<Store> store_;
  Farm farm_;
  std::optional<Files> files_;
  std::unique_ptr<Search> search_;
};

/// Refuses a folder with files that a search would replace, and locks it.
void claim_folder(const Path& folder, std::optional<FileLock>& lock);

}  // namespace druse
