#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>
#include <map>

#include "base/memory.hpp"
#include "base/simd.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "waves/dense_algebra.hpp"

namespace druse::cli {
namespace {

/// Connects one command to CLI11, which only collects words: the settings themselves read them.
class CommandLine {
 public:
  CommandLine(CLI::App& app, Command& command)
      : command_(command), description_(command.describe()), operands_(description_.operands.size()) {
    parser_ = app.add_subcommand(description_.name, description_.summary)
                  ->allow_extras()
                  ->footer("Example: druse " + description_.example);
    for (std::size_t i = 0; i < operands_.size(); ++i) {
      parser_->add_option(description_.operands[i].name, operands_[i], description_.operands[i].help)
          ->required()
          ->type_name("");
    }
    command.declare(settings_);
    for (const Setting& setting : settings_.all()) add_option(setting);
    parser_->add_flag("--json", wants_json_, json_help);
  }

  [[nodiscard]] bool was_chosen() const { return parser_->parsed(); }

  int run() {
    for (const auto& extra : parser_->remaining()) {
      if (extra == "--") continue;
      if (!extra.starts_with("--"))
        fail("{}: '{}' is one argument too many; see druse {} --help", description_.name, excerpt(extra),
             description_.name);
      fail("{}: unknown flag '{}'{}", description_.name, excerpt(extra), suggestion(before(extra, "="), flags_));
    }
    command_.take_operands(operands_, settings_);
    for (const Setting& setting : settings_.all()) {
      if (!words_[setting.key].empty()) setting.assign_flag(words_[setting.key]);
      if (switches_[setting.key] != 0) setting.assign(Table(switches_[setting.key] > 0, setting.flag()));
    }
    const Output output = command_.run();
    std::cout << (wants_json_ ? output.json.dump(-1, ' ', false, Document::error_handler_t::replace) + "\n"
                              : output.text)
              << std::flush;
    if (!std::cout) fail("cannot write to standard output");
    return output.exit_code;
  }

 private:
  void add_option(const Setting& setting) {
    const std::vector<std::string> flags = flags_of(setting);
    if (flags.empty()) return;
    flags_.insert(flags_.end(), flags.begin(), flags.end());
    const std::string help =
        without(setting.help, "`") + (setting.shown_value().empty() ? "" : fmt::format(" [{}]", setting.shown_value()));
    if (flags.size() > 1) {
      parser_->add_flag(fmt::format("{},!{}", flags[0], flags[1]), switches_[setting.key], help);
    } else {
      parser_->add_option(flags[0], words_[setting.key], help)->allow_extra_args(false)->type_name("VALUE");
    }
  }

  Command& command_;
  Command::Description description_;
  CLI::App* parser_;
  Settings settings_;
  std::vector<std::string> operands_;
  std::vector<std::string> flags_ = {"--json", "--help"};
  std::map<std::string, std::vector<std::string>> words_;
  std::map<std::string, int> switches_;
  bool wants_json_ = false;
};

int run(int argc, char** argv) {
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto make : {search_command, list_command, export_command, report_command, generate_command,
                          energy_command, relax_command, md_command, phonons_command, pseudo_command, info_command,
                          convert_command, compare_command, devices_command, task_command}) {
    commands.push_back(make());
  }
  CLI::App app("Druse predicts which crystal a formula forms at a given pressure.", "druse");
  app.set_version_flag("--version", fmt::format("Druse {} ({} kernels)", DRUSE_VERSION, simd_target_name()));
  app.footer("Example: druse search Ni24Al8 --engine NiAlH_jea.eam.alloy --pressure 10");
  app.require_subcommand(0, 1);
  bool wants_reference = false;
  app.add_flag("--reference", wants_reference, "Print all commands and settings as Markdown.");
  std::string shell;
  app.add_option("--completion", shell, "Print the completion script for bash, zsh or fish.")->type_name("SHELL");
  std::deque<CommandLine> lines;
  std::vector<std::string> names;
  for (const auto& command : commands) {
    lines.emplace_back(app, *command);
    names.push_back(command->describe().name);
  }
  if (argc > 1 && argv[1][0] != '-' && std::ranges::find(names, argv[1]) == names.end()) {
    fail("unknown command '{}'{}", excerpt(argv[1]), suggestion(argv[1], names));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    fail("{}; see --help", error.what());
  }
  for (CommandLine& line : lines) {
    if (line.was_chosen()) return line.run();
  }
  if (app.count("--completion") > 0) {
    std::cout << completion_script(shell, commands);
  } else {
    std::cout << (wants_reference ? reference_page(commands) : app.help());
  }
  return 0;
}

}  // namespace
}  // namespace druse::cli

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // a file-size limit then fails a write, as a full disk does
  druse::keep_freed_memory();
  try {
    druse::prepare_blas();
    return druse::cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "druse: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "druse: " << druse::without_passwords(error.what()) << '\n';
  }
  return 2;
}
