#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <vector>

#include "store/store.hpp"

namespace druse {

using SharedRecord = std::shared_ptr<const Record>;

/// Enthalpies, in eV/atom, that differ by less are equal to within the convergence of a relaxation.
inline constexpr double same_enthalpy = 2e-5;

/// Structures this close, in eV/atom, are tied: the engine cannot tell them apart. A short-ranged potential ties every
/// stacking of a layer, so only a few of a tie are ranked.
inline constexpr double tied_enthalpy = 2e-6;
inline constexpr int most_tied = 5;

/// Smaller cells first, and then higher space groups.
inline std::pair<int, int> complexity_of(const Record& record) {
  return {record.structure.size(), -record.space_group};
}

/// In a list that is sorted by enthalpy, puts the simplest of each tie first. `record_of` gives an item's record.
template <class Item, class Projection>
void order_ties(std::vector<Item>& items, Projection record_of) {
  for (auto first = items.begin(); first != items.end();) {
    const double highest = record_of(*first).enthalpy + tied_enthalpy;
    const auto end =
        std::find_if(first, items.end(), [&](const Item& item) { return record_of(item).enthalpy > highest; });
    std::ranges::sort(first, end, {},
                      [&](const Item& item) { return std::pair(complexity_of(record_of(item)), record_of(item).id); });
    first = end;
  }
}

/// How near two results of one engine must be to count as one structure.
struct Likeness {
  double distance = Fingerprint::usual_tolerance;
  double enthalpy = 5 * same_enthalpy;  ///< eV/atom
};

/// The lowest distinct relaxed structures. Its size is bounded, so that the work for each candidate is too.
class Ranking {
 public:
  Ranking(std::size_t capacity, Likeness likeness) : capacity_(capacity), likeness_(likeness) {}

  /// Sets the record's `is_ranked` and `duplicate_of`, and notes the records that have to leave.
  void admit(Record& record, std::vector<Demotion>& demotions);

  /// Whether the record was ranked, and above this enthalpy. It is then a saddle point, and never ranked again.
  bool remove_if_above(RecordId id, double enthalpy);

  [[nodiscard]] const Likeness& likeness() const { return likeness_; }
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] bool is_full() const { return entries_.size() == capacity_; }
  [[nodiscard]] const Record& best() const { return *entries_.begin()->second; }
  [[nodiscard]] const Record& worst() const { return *entries_.rbegin()->second; }
  [[nodiscard]] std::vector<SharedRecord> first(std::size_t count) const;

 private:
  using Entries = std::multimap<double, SharedRecord>;

  Entries::iterator twin_among(Entries& entries, const Record& record) const;

  /// The entry that has to make way if the record is to enter: its duplicate, or the most complex of a full tie.
  Entries::iterator rival_of(const Record& record);

  std::size_t capacity_;
  Likeness likeness_;
  Entries entries_, saddles_;
};

}  // namespace druse
