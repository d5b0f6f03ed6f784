#include "api/run_search.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/signals.hpp"

namespace druse::cli {
namespace {

class SearchCommand final : public Command {
 public:
  [[nodiscard]] Description describe() const override {
    return {"search",
            "Find the stable structures of a formula. The same command again resumes.",
            {{"FORMULA", "A formula, or a TOML file of settings."}},
            "search Mg4 --max-atoms 4 --pressure 100"};
  }

  void declare(Settings& settings) override {
    search_.declare(settings);
    settings.add("dry_run", &is_dry_run_, "Check the settings, print what would be submitted, and stop.");
  }

  void take_operands(const std::vector<std::string>& operands, const Settings& settings) override {
    if (lowercase(operands[0]).ends_with(".toml")) {
      const Table file = Table::read_toml(operands[0]);
      settings.assign(file);
      try {
        Composition::parse(file.at("formula").text());
      } catch (const Error& error) {
        if (!file.has("formula")) throw;
        file.at("formula").fail("{}", error.what());
      }
    } else {
      search_.formula = operands[0];
    }
  }

  Output run() override {
    if (is_dry_run_) {
      const std::string plan = describe_search(search_);
      return {{{"would_submit", plan}}, plan};
    }
    Progress progress(stderr);
    const SearchResult result = run_search(search_, progress, catch_interruptions());
    const Record& best = result.ranking[0].record;
    const std::string file = ranked_file(result.folder, 1).string();

    Output output;
    output.json = {{"best", druse::describe(result.ranking[0])},
                   {"engine", result.engine},
                   {"was_cut_short", result.was_cut_short},
                   {"relaxations", result.relaxations},
                   {"evaluations", result.evaluations},
                   {"failures", result.failures},
                   {"seconds", result.seconds},
                   {"stopped_because", result.stopped_because},
                   {"units", result.sizes},
                   {"best_has_largest_size", result.best_has_largest_size},
                   {"folder", result.folder.string()}};
    if (result.dear_evaluations > 0) output.json["dft_evaluations"] = result.dear_evaluations;
    output.json["best"]["file"] = file;
    output.json["ties"] = Document::array();
    for (const RankedStructure& ranked : result.ranking) {
      if (ranked.tied_within) output.json["ties"].push_back(druse::describe(ranked));
    }
    output.text = fmt::format("Stopped because {}.\n", result.stopped_because);
    if (const auto& guidance = result.guidance) {
      output.json["guide"] = {{"samples", guidance->samples},
                              {"error_ev_per_atom", guidance->error ? Document(*guidance->error) : Document()}};
      output.text += fmt::format("With {} relaxations of the finalists, that made {} evaluations in {:.1f} s.\n",
                                 result.relaxations, result.evaluations, result.seconds);
    } else {
      output.text += fmt::format("With the final checks, that made {} relaxations in {:.1f} s.\n", result.relaxations,
                                 result.seconds);
    }
    output.text += fmt::format("\nRelaxed with {}:\n{}\nBest: {}, {}, {:.6f} eV/atom, in {}\n", result.engine,
                               ranking_table(result.ranking), best.structure.composition().formula(),
                               group_label(best.space_group), best.enthalpy, file);
    if (result.was_cut_short)
      output.text += "The time limit left work on the finalists undone; the same command without --time goes on.\n";
    if (result.unconfirmed_stage > 0 && result.unconfirmed_stage < best.stage) {
      output.json["unconfirmed_stage"] = result.unconfirmed_stage;
      output.text += fmt::format(
          "This ranking is from before. Stage {0} has a new best, which may win: druse list {1} --stage {0}\n",
          result.unconfirmed_stage, result.folder.string());
    }
    if (result.ranked_before > result.ranking.size()) {
      output.text += fmt::format("The stage before ranked more: druse list {} --stage {}\n", result.folder.string(),
                                 best.stage - 1);
    }
    if (result.best_has_largest_size)
      output.text += "It has the largest cell searched, so a larger --max-atoms may find a lower one.\n";
    return output;
  }

 private:
  SearchSettings search_;
  bool is_dry_run_ = false;
};

}  // namespace

std::unique_ptr<Command> search_command() { return std::make_unique<SearchCommand>(); }

}  // namespace druse::cli
