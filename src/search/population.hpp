#pragma once

#include <deque>
#include <limits>
#include <optional>
#include <vector>

#include "base/random.hpp"
#include "search/ranking.hpp"

namespace druse {

/// The parents for one size of cell: low in enthalpy, and unlike each other. A parent retires after many children,
/// or with all the others when they stop improving, and cannot come back. That drives the search out of a funnel that
/// it has exhausted.
class Population {
 public:
  explicit Population(int capacity) : capacity_(capacity) {}

  /// Returns how many members it ranks above, or nothing if it brought nothing new.
  std::optional<int> admit(const Record& record);

  /// By rank, the lowest most often.
  SharedRecord choose_parent(Random& random);

  [[nodiscard]] bool empty() const { return members_.empty(); }
  [[nodiscard]] int size() const { return static_cast<int>(members_.size()); }
  [[nodiscard]] double best_enthalpy() const { return members_.front().record->enthalpy; }

  /// What a newcomer has to beat, once there is hardly any room left.
  [[nodiscard]] std::optional<double> entry_enthalpy() const;

 private:
  struct Member {
    SharedRecord record;
    int children = 0;
  };

  void retire(std::vector<Member>::iterator member);

  int capacity_;
  int children_since_gain_ = 0;
  double lowest_ = std::numeric_limits<double>::infinity();
  std::vector<Member> members_;  ///< lowest first
  std::deque<SharedRecord> retired_;
};

}  // namespace druse
