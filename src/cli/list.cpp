#include "api/run_notes.hpp"
#include "api/search_outcome.hpp"
#include "cli/command.hpp"

namespace druse::cli {
namespace {

class ListCommand final : public FileCommand {
 public:
  [[nodiscard]] Description describe() const override {
    return {"list",
            "Show the ranking of a search, or one generation. It works while the search runs.",
            {{"RUN", "The folder of a search, or its address in MongoDB. One without #name lists the searches there."}},
            "list druse-Ti16O32-0GPa --generation 3"};
  }

  void declare(Settings& settings) override {
    selection_.declare(settings);
    settings.add("generation", &generation_, "Show every candidate of this generation, and where it came from.")
        .range(1, 1e15);
  }

  Output run() override {
    if (const auto searches = searches_at(path())) return with_searches(*searches);
    if (!RunNotes::of(path()).series.empty() && generation_ == 0 && selection_.stage == 0 &&
        selection_.top == RankingSelection().top) {
      auto [json, text] = series_summary(path());
      return {std::move(json), std::move(text)};
    }
    refuse_series(path());
    const auto store = open_store(path());
    Output output{{{"structures", Document::array()}, {"relaxations", store->last_id()}}, {}};
    if (generation_ > 0) return with_generation(*store, std::move(output));
    const Path folder = folder_of_run(path());
    const auto ranking = selection_.read(*store, folder);
    const bool has_files = (selection_.stage == 0 || selection_.stage == store->last_stage()) && !folder.empty();
    for (int i = 0; i < std::ssize(ranking); ++i) {
      Document& entry = output.json["structures"].emplace_back(druse::describe(ranking[i]));
      entry["file"] = has_files && std::filesystem::exists(ranked_file(folder, i + 1))
                          ? Document(ranked_file(folder, i + 1).string())
                          : Document();
    }
    output.text = ranking.empty() ? "No structure has been ranked yet.\n" : ranking_table(ranking);
    return output;
  }

 private:
  static Output with_searches(const std::vector<StoredSearch>& searches) {
    constexpr std::string_view row = "{:<40} {:<14} {:>8} {:>11}\n";
    Output output{{{"searches", Document::array()}}, fmt::format(row, "name", "formula", "GPa", "structures")};
    for (const auto& [name, formula, pressure, count] : searches) {
      output.json["searches"].push_back(
          {{"name", name}, {"formula", formula}, {"pressure_gpa", pressure}, {"structures", count}});
      output.text += fmt::format(row, name, formula, pressure, count);
    }
    return output;
  }

  [[nodiscard]] Output with_generation(const Store& store, Output output) const {
    const auto records = store.generation(generation_);
    if (records.empty())
      fail("{} has no generation {}; generations.txt lists those it has", path().string(), generation_);
    for (const Record& record : records) output.json["structures"].push_back(druse::describe(record));
    const bool is_mixture = blocks_in(store).is_mixture();
    const auto lowest = is_mixture ? std::nullopt : store.lowest_enthalpy_until(records.back().id);
    output.json["lowest_so_far_ev_per_atom"] = lowest ? Document(*lowest) : Document();
    output.text = generation_table(records, store.lowest_enthalpy_until(records.front().id - 1), is_mixture);
    return output;
  }

  RankingSelection selection_;
  std::int64_t generation_ = 0;
};

}  // namespace

std::unique_ptr<Command> list_command() { return std::make_unique<ListCommand>(); }

}  // namespace druse::cli
