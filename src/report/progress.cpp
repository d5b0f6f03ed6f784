#include "report/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>

#include "report/tables.hpp"

namespace druse {

namespace {

std::string hull_line(const std::vector<const Record*>& stable) {
  constexpr std::size_t most_named = 8;
  std::string line;
  for (const Record* record : std::span(stable).first(std::min(stable.size(), most_named)))
    line += (line.empty() ? "" : " ") + record->structure.composition().with_units(1).formula();
  return stable.size() > most_named ? fmt::format("{} and {} more", line, stable.size() - most_named) : line;
}

}  // namespace

Progress::Progress(std::FILE* stream)
    : stream_(stream), is_terminal_(stream != nullptr && isatty(fileno(stream)) != 0) {}

void Progress::clear_live_line() {
  if (has_live_line_) std::fputs("\r\x1b[K", stream_);
  has_live_line_ = false;
}

void Progress::say(std::string_view line) {
  clear_live_line();
  if (stream_ != nullptr) std::fputs(fmt::format("{}\n", line).c_str(), stream_);
}

void Progress::update(std::string_view activity, const Ledger& ledger, int stage) {
  const Standings& ranking = ledger.ranking(stage);
  const std::string prefix = fmt::format("{:7.1f} s {:8} relaxed  {}", clock_.seconds(), ledger.relaxations(),
                                         stage > 1 ? fmt::format("stage {}  ", stage) : "");
  if (ranking.blocks().is_mixture()) {
    std::vector<const Record*> stable;
    for (const SharedRecord& record : ranking.stable()) stable.push_back(record.get());
    // At first the hull changes with nearly every result.
    const std::string description = hull_line(stable);
    if (description != announced_best_ && !stable.empty() && clock_.seconds() >= next_hull_time_) {
      say(fmt::format("{}stable: {}", prefix, description));
      announced_best_ = description;
      next_hull_time_ = clock_.seconds() + 2;
    }
  } else if (!ranking.empty()) {
    const Record& best = *ranking.first(1)[0];
    const std::string description = fmt::format("{:.4f} eV/atom  {}  {}", best.enthalpy, group_label(best.space_group),
                                                best.structure.composition().formula());
    if (description != announced_best_) say(fmt::format("{}best {}", prefix, description));
    announced_best_ = description;
  }
  const auto fresh = ledger.fresh_evaluations();
  if (ledger.relaxations() == 0 && fresh > 0) {
    show(fmt::format("{:7.1f} s  {}, {} evaluations so far", clock_.seconds(), activity, fresh));
    return;
  }
  show(fmt::format("{}{}, {} ranked, {} failed{}", prefix, activity, ranking.size(), ledger.failures(),
                   fresh > 0 ? fmt::format(", {} evaluations so far", fresh) : ""));
}

void Progress::update(const GuideSummary& summary) {
  const double left = summary.seconds_left;
  const std::string time = left < 90     ? fmt::format("{:.0f} s", std::ceil(left))
                           : left < 7200 ? fmt::format("{:.0f} min", left / 60)
                                         : fmt::format("{:.0f} h", left / 3600);
  if (summary.lowest == nullptr) {
    say(fmt::format("A first estimate of the time: {}.", time));
    return;
  }
  const std::string leaders = summary.stable.empty()
                                  ? fmt::format("lowest {:.4f} eV/atom  {:<16}", summary.lowest->enthalpy,
                                                group_label(summary.lowest->space_group))
                                  : fmt::format("stable: {} ", hull_line(summary.stable));
  say(fmt::format("{:7.1f} s {:8} sampled  {} {}about {} left", clock_.seconds(), summary.samples, leaders,
                  summary.error ? fmt::format("model off by {:.0f} meV/atom on new ones, ", 1e3 * *summary.error) : "",
                  time));
  next_log_time_ = std::max(next_log_time_, clock_.seconds() + 15);
}

void Progress::show(std::string_view status) {
  if (status.ends_with('\n')) {
    say(status.substr(0, status.size() - 1));
  } else if (is_terminal_) {
    winsize size{};
    const std::size_t columns =
        ioctl(fileno(stream_), TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col - 1 : 79;
    std::fputs(fmt::format("\r{}\x1b[K", status.substr(0, columns)).c_str(), stream_);
    has_live_line_ = true;
  } else if (clock_.seconds() >= next_log_time_) {
    say(status);
    next_log_time_ = clock_.seconds() + std::clamp(clock_.seconds() / 2, 5.0, 300.0);
  }
}

}  // namespace druse
