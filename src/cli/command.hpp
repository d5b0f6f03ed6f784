#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/settings.hpp"

namespace druse::cli {

/// What a command prints: one of the two, depending on --json.
struct Output {
  Document json;
  std::string text;
  int exit_code = 0;
};

struct Operand {
  std::string name;
  std::string help;
};

class Command {
 public:
  struct Description {
    std::string name;
    std::string summary;
    std::vector<Operand> operands;
    std::string example;
  };

  virtual ~Command() = default;

  [[nodiscard]] virtual Description describe() const = 0;
  virtual void declare(Settings& settings) = 0;

  /// Comes before the flags are assigned, so that they override what it reads from a file.
  virtual void take_operands(const std::vector<std::string>& operands, const Settings& settings) = 0;

  virtual Output run() = 0;
};

/// A command whose operands are paths.
class FileCommand : public Command {
 public:
  void take_operands(const std::vector<std::string>& operands, const Settings& /*settings*/) override {
    paths_.assign(operands.begin(), operands.end());
  }

 protected:
  [[nodiscard]] const Path& path(int operand = 0) const { return paths_[operand]; }

 private:
  std::vector<Path> paths_;
};

/// The flag of a setting, and then its `--no-` form if it is a switch. None if it is an operand.
std::vector<std::string> flags_of(const Setting& setting);

inline constexpr const char* json_help = "Print the result as JSON.";

std::unique_ptr<Command> search_command();
std::unique_ptr<Command> list_command();
std::unique_ptr<Command> export_command();
std::unique_ptr<Command> report_command();
std::unique_ptr<Command> generate_command();
std::unique_ptr<Command> energy_command();
std::unique_ptr<Command> relax_command();
std::unique_ptr<Command> md_command();
std::unique_ptr<Command> phonons_command();
std::unique_ptr<Command> pseudo_command();
std::unique_ptr<Command> info_command();
std::unique_ptr<Command> convert_command();
std::unique_ptr<Command> compare_command();
std::unique_ptr<Command> devices_command();
std::unique_ptr<Command> task_command();

/// The page docs/settings.md.
std::string reference_page(const std::vector<std::unique_ptr<Command>>& commands);

/// What makes bash, zsh or fish complete the commands and their flags.
std::string completion_script(const std::string& shell, const std::vector<std::unique_ptr<Command>>& commands);

}  // namespace druse::cli
