#include <fstream>

#include "api/search_outcome.hpp"
#include "base/child.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/signals.hpp"

namespace druse::cli {
namespace {

std::string own_command_line() {
  std::ifstream words("/proc/self/cmdline");
  Arguments line;
  for (std::string word; std::getline(words, word, '\0');) line.push_back(line.empty() ? "druse" : word);
  return without_passwords(shell_line(line));
}

class SearchCommand final : public Command {
 public:
  [[nodiscard]] Description describe() const override {
    return {"search",
            "Find the stable structures of a formula. The same command again resumes.",
            {{"FORMULA", "A formula, a mixture such as `Ni-Al`, or a TOML file of settings."}},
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
        Blocks::parse(file.at("formula").text());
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
    search_.command_line = own_command_line();
    auto [json, text] = search_outcome(search_, progress, catch_interruptions());
    return {std::move(json), std::move(text)};
  }

 private:
  SearchSettings search_;
  bool is_dry_run_ = false;
};

}  // namespace

std::unique_ptr<Command> search_command() { return std::make_unique<SearchCommand>(); }

}  // namespace druse::cli
