#include "farm/farm_settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/changed_settings.hpp"
#include "base/text.hpp"

namespace druse {

void FarmSettings::declare(Settings& settings) {
  const auto add = [&](std::string_view key, Setting::Target target, const char* help) -> Setting& {
    return settings.add(fmt::format("farm.{}", key), target, help).free_on_resume();
  };
  add("kind", &kind, "Where tasks run: `threads` (the default), `slurm`, `htcondor` or `slurm+htcondor`.");
  add("cores", &cores,
      "For each task: a number, a list with one for each stage, or a table with `generate`, `evaluate`, and `relax` or "
      "`coarse`, `medium` and `fine`.");
  add("tasks", &tasks, "The most tasks at once. By default, what the nodes hold; on an existing pool, at most 500.")
      .range(1, 1e5);
  add("setup", &setup, "Lines for bash that each worker runs first, such as `module load vasp`.");
  add("nodes", &nodes, "Slurm: how many to ask for, unless the search runs within an allocation.").range(1, 1e5);
  add("time", &time, "Slurm: how long to ask for, such as `12h` or `1-00:00:00`.");
  add("partition", &partition, "Slurm: the partition to ask in.");
  add("account", &account, "Slurm: the account to charge.");
  add("options", &options, "Slurm: more options for `salloc`, one word each, such as `--qos=long`.");
  add("step_options", &step_options, "Slurm: more options for each `srun`, such as `--gpus=1`.");
  add("submit", &submit, "HTCondor: more lines for the submit description, such as `request_disk = 1GB`.");
  add("memory", &memory, "HTCondor, on an existing pool: GB to request for each core.").range(0.01, 1e4);
  add("program", &program, "Druse's executable on the nodes. By default, the path that it has here.");
  add("patience", &patience, "A node that is silent for this long has hung. In seconds, or with a unit.")
      .range(1, 1e6)
      .measures(Quantity::time);
  add("check_programs", &check_programs, "Look for the engines' programs here, before anything is submitted.");
}

FarmKind FarmSettings::chosen_kind() const {
  constexpr std::array<std::string_view, 4> names = {"threads", "slurm", "htcondor", "slurm+htcondor"};
  if (kind.value().is_null()) return FarmKind::threads;
  if (kind.items().empty()) kind.fail("expected a name");
  return choice_in<FarmKind>(kind.items().back(), names);
}

long FarmSettings::minutes() const {
  if (time.value().is_null()) return 0;
  if (time.items().empty()) time.fail("expected a time");
  const Table written = time.items().back();
  if (written.value().is_number() || parse_number(written.text()))
    written.fail(R"(a bare number could be seconds or minutes; write it as "30m" or "00:30:00")");
  const auto in_slurms_way = seconds_in_slurm_time(written.text());
  const double seconds = in_slurms_way ? *in_slurms_way : read_quantity(written, Quantity::time);
  if (seconds <= 0 || seconds > 1e9) written.fail("the time is out of range");
  return std::lround(std::ceil(seconds / 60));
}

std::string FarmSettings::setup_script() const {
  const std::string lines = fmt::to_string(fmt::join(setup.texts(), "\n"));
  if (trimmed(lines).empty()) return "";
  // A job's shell is no login shell, and may lack `module`. Nothing here may touch the streams that carry the tasks.
  return fmt::format("{{ {}set -e\n{}\nset +e; }} </dev/null >&2\n",
                     holds(lines, "module") ? "type module &>/dev/null || source /etc/profile; " : "", lines);
}

std::string FarmSettings::worker_script() const {
  const Path path = program.empty() ? own_program() : std::filesystem::absolute(program);
  return fmt::format("{}exec {} task", setup_script(), shell_quoted(path.string()));
}

Arguments FarmSettings::unused_keys() const {
  constexpr std::array<std::string_view, 4> keys_of_kinds = {
      "kind cores check_programs", "memory submit", "nodes time partition account options step_options", "memory"};
  const Words listed = split(keys_of_kinds[static_cast<int>(chosen_kind())]);
  Arguments unused;
  for_each_changed_setting(*this, [&](const Setting& setting) {
    const std::string key = setting.key.substr(std::string_view("farm.").size());
    // For threads the list is of those that are used, and else of those that are not.
    if ((std::ranges::count(listed, key) > 0) != (chosen_kind() == FarmKind::threads)) unused.push_back(key);
  });
  return unused;
}

void FarmSettings::check(const Arguments& programs) const {
  const bool is_local = chosen_kind() == FarmKind::threads;
  std::ignore = minutes();
  if (const Arguments unused = unused_keys(); kind.value().is_null() && !unused.empty())
    fail("farm.{} is given, but not farm.kind; name the scheduler, or `threads` to run on this machine", unused[0]);
  for (const Table* list : {&options, &step_options}) {
    for (const std::string& option : list->texts()) {
      if (!option.starts_with('-') || holds(before(option, "="), " "))
        list->fail("write each option as one word, as in --qos=long; found '{}'", excerpt(option));
    }
  }
  for (const std::string& line : submit.texts()) {
    if (!holds(line, "=") || holds(line, "\n")) submit.fail("expected one name = value, found '{}'", excerpt(line));
  }
  if (!check_programs || programs.empty()) return;
  // The set-up is for nodes, so it has no say in a local search.
  Launch launch{.words = {"bash", "-c",
                          (is_local ? "" : setup_script()) +
                              R"(for program; do type -P -- "$program" >/dev/null || printf %s\\n "$program"; done)",
                          "setup"}};
  launch.words.insert(launch.words.end(), programs.begin(), programs.end());
  const ProgramResult result = run_program(launch);
  const std::string_view way_out = is_local ? "" : "; if it is only on the nodes, set check_programs = false in [farm]";
  if (result.exit_code != 0) setup.fail("it fails here: {}{}", result.complaint(), way_out);
  if (!result.output.empty()) {
    fail("the program {} is not on the PATH, or cannot be run. Give its path in the engine's command{}{}",
         before(result.output, "\n"), is_local ? "" : ", or load it in farm.setup", way_out);
  }
}

std::optional<double> seconds_in_slurm_time(std::string_view text) {
  const bool has_days = holds(text, "-");
  const Words parts = split(text, "-:");
  if (parts.size() < 2 || parts.size() > (has_days ? 4U : 3U)) return std::nullopt;
  constexpr std::array<double, 4> sizes = {86400, 3600, 60, 1};
  double seconds = 0;
  for (std::size_t place = has_days ? 0 : sizes.size() - parts.size(); const auto part : parts) {
    const auto count = parse_integer(part);
    if (!count) return std::nullopt;
    seconds += static_cast<double>(*count) * sizes[place++];
  }
  return seconds;
}

}  // namespace druse
