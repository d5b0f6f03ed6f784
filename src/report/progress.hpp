#pragma once

#include <cstdio>
#include <string>

#include "base/clock.hpp"
#include "search/observer.hpp"

namespace druse {

/// Tells the user how a long job goes: one live line on a terminal, and plain lines in a log.
class Progress {
 public:
  /// With no stream, it is silent.
  explicit Progress(std::FILE* stream);
  ~Progress() { clear_live_line(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void say(std::string_view line);

  /// A status that the next one replaces, unless it ends its line.
  void show(std::string_view status);
  void update(std::string_view activity, const Ledger& ledger, int stage);
  void update(const GuideSummary& summary);

 private:
  void clear_live_line();

  std::FILE* stream_;
  bool is_terminal_;
  bool has_live_line_ = false;
  Stopwatch clock_;
  double next_log_time_ = 5;
  double next_hull_time_ = 0;
  std::string announced_best_;
};

}  // namespace druse
