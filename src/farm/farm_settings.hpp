#pragma once

#include "base/child.hpp"
#include "base/settings.hpp"

namespace druse {

enum class FarmKind : std::uint8_t { threads, slurm, htcondor, slurm_and_htcondor };

/// The [farm] table. None of it changes a search's results.
struct FarmSettings {
  Table kind, cores, time, options, step_options, submit, setup;
  int nodes = 1;
  int tasks = 0;
  std::string partition, account;
  double memory = 1;
  Path program;
  double patience = 300;
  bool check_programs = true;

  void declare(Settings& settings);

  [[nodiscard]] FarmKind chosen_kind() const;

  /// For Slurm's --time, in whole minutes; 0 if none is given.
  [[nodiscard]] long minutes() const;

  /// Lines for bash that run the user's set-up, and end the shell if that fails.
  [[nodiscard]] std::string setup_script() const;

  /// Those, and then the worker.
  [[nodiscard]] std::string worker_script() const;

  /// Those that are given, and mean nothing to this kind of farm.
  [[nodiscard]] Arguments unused_keys() const;

  /// Throws if anything in it is wrong, or if one of these programs cannot be found after the set-up.
  void check(const Arguments& programs) const;
};

/// Of Slurm's [days-]hours:minutes:seconds, days-hours[:minutes] or minutes:seconds.
std::optional<double> seconds_in_slurm_time(std::string_view text);

}  // namespace druse
