#include "search/stopping.hpp"

#include <algorithm>

namespace druse {

std::optional<std::string> reason_to_stop(const Problem& problem, const Planner& planner) {
  const SearchSettings& settings = problem.settings;
  const std::int64_t results = planner.results();
  if (settings.max_relaxations > 0 && results >= settings.max_relaxations) {
    return fmt::format("the limit of {} relaxations was reached", settings.max_relaxations);
  }
  const bool is_cheap = problem.workshop.stages[0]->is_cheap();
  if (planner.leaders().empty()) {
    const bool is_futile = results >= (is_cheap ? 2000 : 100) + std::ssize(problem.seeds);
    return is_futile ? std::optional<std::string>("no candidate could be relaxed") : std::nullopt;
  }
  if (settings.stop_at && planner.leaders().lowest() <= *settings.stop_at) {
    return fmt::format("the enthalpy reached {} eV/atom", *settings.stop_at);
  }
  if (settings.time || settings.max_relaxations > 0) return std::nullopt;

  if (!planner.leaders().hull().is_complete() && results > (is_cheap ? 100'000 : 1000))
    return "a pure block could not be relaxed";

  // Small cells are found again and again long before large ones have had their chance, so repeats alone do not do.
  const int candidates_for_each_atom = is_cheap ? 600 : 12;
  const std::int64_t largest = std::int64_t{problem.most_atoms()} * problem.blocks().size();
  // A mixture has too many pairs of a cell and a group to try them all, and orderings that are seldom found twice.
  const bool is_thorough = is_cheap && !problem.blocks().is_mixture();
  const auto covered_at = is_thorough ? planner.covered_at() : 0;
  const bool covers_groups = settings.shares[0] > 0 || !settings.breed;
  if (covers_groups && !covered_at) return std::nullopt;
  const std::int64_t fair_trial =
      std::max({covered_at.value_or(0), candidates_for_each_atom * largest, 3 * planner.best_found_at()});
  const std::int64_t since = results - planner.best_found_at();
  if (results >= fair_trial && planner.best_repeats() >= settings.repeats) {
    return fmt::format("{} was found {} times independently, with nothing lower in the {} relaxations since the first",
                       problem.blocks().is_mixture() ? "each stable compound" : "the best structure",
                       planner.best_repeats(), since);
  }
  if (results >= fair_trial * std::max(is_thorough ? 4 : 2, settings.repeats / (is_thorough ? 2 : 5))) {
    return fmt::format(
        "nothing lower came in {} relaxations; but {} was found only {} time{}, so a longer search may beat it", since,
        problem.blocks().is_mixture() ? "a stable compound" : "the best", planner.best_repeats(),
        planner.best_repeats() == 1 ? "" : "s");
  }
  return std::nullopt;
}

}  // namespace druse
