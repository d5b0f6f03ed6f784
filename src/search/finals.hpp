#pragma once

#include "search/guide/guide.hpp"

namespace druse {

/// What follows the exploring: the best structures are checked, and passed from each stage to the next.
class Finals {
 public:
  /// There may be no guide.
  Finals(const Problem& problem, Runner& runner, Guide* guide) : problem_(problem), runner_(runner), guide_(guide) {}

  void run();

  /// Shakes the best that have not been, and follows them down.
  void check_for_saddles(int stage);

  /// Whether the time limit left something undone.
  [[nodiscard]] bool was_cut_short() const { return was_cut_short_; }

  /// A stage whose best structure the next has not relaxed, or 0.
  [[nodiscard]] int unconfirmed_stage() const;

 private:
  struct Entrant {
    Job job;
    double enthalpy;  ///< by the stage before; in a mixture, above its hull
    double handicap = 0;

    [[nodiscard]] double standing() const { return enthalpy + handicap; }
  };

  [[nodiscard]] std::vector<Entrant> from_guide();
  [[nodiscard]] std::vector<Entrant> from_stage_before(int stage) const;
  void hand_over(std::vector<Entrant> entrants, int stage);
  [[nodiscard]] std::size_t worth_relaxing(std::span<const Entrant> entrants, int stage) const;
  void relax_lowest_sample();
  void try_spin_orders(int stage);

  /// Those that have not been done. False if none was left, or the search has to end.
  bool run_new(std::vector<Job> jobs, Runner::Batch batch);

  [[nodiscard]] const Engine& engine_of(int stage) const { return *problem_.workshop.stages[stage - 1]; }
  [[nodiscard]] int kept_for(int stage) const {
    return problem_.keeps[stage - 1] * std::max(1, problem_.blocks().size() - 1);
  }
  [[nodiscard]] bool is_late() const;

  const Problem& problem_;
  Runner& runner_;
  Guide* guide_;
  bool was_cut_short_ = false;
};

}  // namespace druse
