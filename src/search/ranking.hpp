#pragma once

#include <map>
#include <memory>
#include <vector>

#include "store/store.hpp"

namespace druse {

using SharedRecord = std::shared_ptr<const Record>;

/// Enthalpies, in eV/atom, that differ by less are equal to within the convergence of a relaxation.
inline constexpr double same_enthalpy = 2e-5;

/// The lowest distinct relaxed structures. Its size is bounded, so that the work for each candidate is too.
class Ranking {
 public:
  Ranking(std::size_t capacity, double duplicate_distance)
      : capacity_(capacity), duplicate_distance_(duplicate_distance) {}

  /// Sets the record's `is_ranked` and `duplicate_of`, and notes the records that have to leave.
  void admit(Record& record, std::vector<Demotion>& demotions);

  /// Whether the record was ranked, and above this enthalpy.
  bool remove_if_above(RecordId id, double enthalpy);

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] bool is_full() const { return entries_.size() == capacity_; }
  [[nodiscard]] const Record& best() const { return *entries_.begin()->second; }
  [[nodiscard]] const Record& worst() const { return *entries_.rbegin()->second; }
  [[nodiscard]] std::vector<SharedRecord> first(std::size_t count) const;

 private:
  std::size_t capacity_;
  double duplicate_distance_;
  std::multimap<double, SharedRecord> entries_;
};

}  // namespace druse
