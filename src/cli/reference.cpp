#include "cli/command.hpp"
#include "engines/catalogue.hpp"

namespace druse::cli {
namespace {

std::string table_of(const Settings& settings, bool has_keys, bool has_flags) {
  std::string text = fmt::format("|{}{} Default | Meaning |\n|---|---|---|{}\n", has_keys ? " Key |" : "",
                                 has_flags ? " Flag |" : "", has_keys && has_flags ? "---|" : "");
  for (const Setting& setting : settings.all()) {
    text += "|";
    if (has_keys) text += fmt::format(" `{}` |", setting.key);
    if (has_flags) text += flags_of(setting).empty() ? " |" : fmt::format(" `{}` |", setting.flag());
    text += fmt::format(" {} | {}{} |\n", setting.shown_value(), setting.help,
                        has_keys && setting.is_free_on_resume ? " May change on resuming." : "");
  }
  return text;
}

}  // namespace

std::vector<std::string> flags_of(const Setting& setting) {
  if (setting.key == "formula") return {};
  if (!std::holds_alternative<bool*>(setting.target)) return {setting.flag()};
  return {setting.flag(), "--no-" + setting.flag().substr(2)};
}

std::string reference_page(const std::vector<std::unique_ptr<Command>>& commands) {
  std::string page = R"(# Commands and settings

<!-- Made by `druse --reference`. Change the declarations in src/, not this page. -->

Units are eV, Å and GPa. A number may carry its own: `"1 nm"`, `"60 Ry"`, `"500 kbar"`, `"10m"`. Flags
override a file, and a path in a file is relative to that file. A flag that is true or false has a `--no-` form, and one
that takes a list may be repeated. Every command takes `--json`. Results go to standard output and progress to standard
error. A failure exits with 2.
)";
  for (const auto& command : commands) {
    const auto description = command->describe();
    std::string usage = description.name;
    for (const Operand& operand : description.operands) usage += " " + operand.name;
    Settings settings;
    command->declare(settings);
    if (settings.all().empty()) {
      page += fmt::format("\n## `{}`\n\n{}\n", usage, description.summary);
      continue;
    }
    page += fmt::format("\n## `{}`\n\n{}\n\n    druse {}\n\n{}", usage, description.summary, description.example,
                        table_of(settings, description.name == "search", true));
  }
  describe_engine_settings([&](std::string_view heading, const Settings& settings) {
    page += fmt::format("\n## {}\n\n{}", heading, table_of(settings, true, false));
  });
  return page;
}

}  // namespace druse::cli
