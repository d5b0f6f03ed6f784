#pragma once

#include "search/hull.hpp"
#include "search/ranking.hpp"

namespace druse {

/// A ranking for each composition, and the hull of their best. With one block, there is just the one ranking.
class Standings {
 public:
  /// The capacity is for each composition.
  Standings(Blocks blocks, std::size_t capacity, Likeness likeness)
      : blocks_(std::move(blocks)), capacity_(capacity), likeness_(likeness), hull_(blocks_.size()) {}

  /// As in Ranking. Returns how far below the hull it was, or 0.
  double admit(Record& record, std::vector<Demotion>& demotions);

  /// Whether that record was ranked, and is clearly above this one of its composition.
  bool remove_if_above(RecordId id, const Record& lower);

  [[nodiscard]] const Blocks& blocks() const { return blocks_; }
  [[nodiscard]] const Likeness& likeness() const { return likeness_; }
  [[nodiscard]] bool empty() const { return rankings_.empty(); }
  [[nodiscard]] std::size_t size() const;

  /// Its points are named by their proportions.
  [[nodiscard]] const Hull& hull() const { return hull_; }

  /// Null if none of these proportions is ranked.
  [[nodiscard]] const Ranking* find(int proportions) const;

  [[nodiscard]] Fractions fractions_of(const Structure& structure) const {
    return blocks_.fractions_of(blocks_.units_of(structure.composition()));
  }
  [[nodiscard]] double height_of(const Record& record) const {
    return record.enthalpy - hull_.floor_at(fractions_of(record.structure));
  }

  /// What to take from a record's enthalpy to compare it with any other: the hull's, or 0 with one block.
  [[nodiscard]] double floor_for(const Record& record) const {
    return blocks_.is_mixture() && record.status != Status::failed ? record.enthalpy - height_of(record) : 0;
  }

  /// The lowest enthalpy; of a mixture, the lowest formation enthalpy, once there is one.
  [[nodiscard]] std::optional<double> lowest() const;

  /// The best of each composition that is on the hull, in the hull's order.
  [[nodiscard]] std::vector<SharedRecord> stable() const;

  /// All of those, and then others by their height, until there are so many.
  [[nodiscard]] std::vector<SharedRecord> first(std::size_t count) const;

 private:
  Blocks blocks_;
  std::size_t capacity_;
  Likeness likeness_;
  std::map<int, Ranking> rankings_;
  Hull hull_;
};

}  // namespace druse
