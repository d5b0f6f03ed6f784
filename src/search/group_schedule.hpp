#pragma once

#include <array>
#include <map>
#include <queue>
#include <vector>

#include "base/random.hpp"
#include "search/blocks.hpp"
#include "store/record.hpp"

namespace druse {

/// Decides the size and the space group of each random structure. Every pair of them waits its turn on a clock, for
/// longer if it is dear to relax or has stopped giving anything new. So small cells and high symmetry come first, all
/// pairs come in time, and those not tried yet come before those that were.
class GroupSchedule {
 public:
  struct Choice {
    int units;
    int group;
  };

  /// `sizes` maps the units of cells to how likely they are to hold the answer. `groups` may be empty, for all.
  GroupSchedule(const Blocks& blocks, const std::map<int, double>& sizes, const std::vector<int>& groups,
                Random random);

  Choice next();

  /// `is_promising` says that the result was among the best of its size.
  void learn(const Record& record, bool is_promising);

  [[nodiscard]] int untried() const { return untried_; }

 private:
  struct Slot {
    Choice choice;
    double wait;
    double freedom;  ///< roughly, the coordinates left free
    int turns = 0;
    int results = 0;
    double stale = 0;    ///< results that failed, or that repeated an earlier one
    double promise = 0;  ///< fades with each result that is not promising
    std::array<double, 8> enthalpies{};
  };
  using Turn = std::pair<double, int>;

  std::vector<Slot> slots_;
  std::map<std::pair<int, int>, int> slot_of_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns_;
  int untried_ = 0;
};

}  // namespace druse
