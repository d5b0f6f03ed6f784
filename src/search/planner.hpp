#pragma once

#include <deque>
#include <map>
#include <optional>

#include "search/group_schedule.hpp"
#include "search/population.hpp"
#include "search/problem.hpp"

namespace druse {

/// The genetic algorithm: says what to try next, from the results that it has been shown. It depends on nothing but
/// the sequence of its calls, so showing it the stored results again brings it back to where it was.
class Planner {
 public:
  explicit Planner(const Problem& problem);

  Job plan();
  void learn(const Record& record);

  [[nodiscard]] std::int64_t results() const { return results_; }
  [[nodiscard]] const Standings& leaders() const { return leaders_; }

  /// The result that first gave the best structure, and how often it has been reached other than from itself. In a
  /// mixture: the result that last lowered the hull, and the least such count of any compound on it.
  [[nodiscard]] std::int64_t best_found_at() const { return best_found_at_; }
  [[nodiscard]] std::int64_t best_repeats() const;

  /// The result by which every size had been tried in every space group.
  [[nodiscard]] std::optional<std::int64_t> covered_at() const { return covered_at_; }

 private:
  /// Running means for one operator.
  struct Success {
    double reward = 0;
    double cost = 0;
  };

  /// What is known of one composition.
  struct Contest {
    Packing estimated_packing;
    std::optional<Packing> learned_packing;
    std::vector<RecordId> forms_of_best;
    std::int64_t repeats = 0;
  };

  Contest& contest_of(int units);
  Job plan_origin(Order order, Random& random);
  Job plan_offspring(Order order, Random& random);
  [[nodiscard]] std::array<double, shared_operators> current_shares() const;
  int choose_size(bool spares_small_cells, Random& random) const;
  [[nodiscard]] bool change_composition(Order& order, const Record& parent, Random& random) const;
  [[nodiscard]] double floor_of(int units) const;
  void set_thresholds(Order& order) const;
  void follow_best(const Record& record);

  const Problem& problem_;
  const SearchSettings& settings_;
  Random streams_;
  std::map<int, double> likelihoods_;  ///< of each size
  GroupSchedule schedule_;
  std::map<int, Population> populations_;
  Standings leaders_;
  std::map<int, Contest> contests_;  ///< by proportions
  std::array<Success, shared_operators> successes_{};
  std::deque<std::pair<SharedRecord, int>> shakes_;  ///< of a new best, with the doubling
  std::int64_t planned_ = 0;
  std::int64_t results_ = 0;
  std::int64_t best_found_at_ = 0;
  std::optional<std::int64_t> covered_at_;
};

}  // namespace druse
