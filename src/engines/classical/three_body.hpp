#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "engines/classical/bond_shells.hpp"
#include "engines/classical/force_field.hpp"

namespace druse {

/// The parameters of a three-body potential, one entry for each ordered triplet (centre, bonded atom, third atom).
template <class Entry>
struct TripletTable {
  std::vector<Element> elements;
  std::vector<Entry> entries;

  [[nodiscard]] const Entry& operator()(int i, int j, int k) const {
    return entries[(i * elements.size() + j) * elements.size() + k];
  }
};

/// What a kernel is given to evaluate all centres of one species.
template <class Entry>
struct ShellTask {
  const NeighbourList& list;
  const TripletTable<Entry>& table;
  std::span<const int> type;  ///< of each species
  int species;
  std::span<const double> ranges;  ///< of the bonds to each species
  BondShells& shells;
};

/// An engine for entries that have `range(table, i, j)` and an overload of `add_shells`.
template <class Entry>
class ThreeBodyEngine final : public ForceField {
 public:
  explicit ThreeBodyEngine(TripletTable<Entry> table) : ForceField(table.elements), table_(std::move(table)) {
    for (int pair = 0; pair < types() * types(); ++pair)
      ranges_.push_back(Entry::range(table_, pair / types(), pair % types()));
    cutoff_ = std::ranges::max(ranges_);
  }

  void reset() override { list_.reset(); }
  [[nodiscard]] std::unique_ptr<Engine> clone() const override { return std::make_unique<ThreeBodyEngine>(*this); }

 private:
  void add_terms(const Structure& structure, const Request& request, ForceSums& sums, Evaluation& /*result*/) override {
    list_.update(structure, cutoff_, request.symmetry);
    const auto type = types_in(list_);
    for (int a = 0; a < list_.species_count(); ++a) {
      ranges_of_centre_.clear();
      for (const int other : type) ranges_of_centre_.push_back(ranges_[type[a] * types() + other]);
      add_shells(ShellTask<Entry>{list_, table_, type, a, ranges_of_centre_, shells_}, sums);
    }
  }

  TripletTable<Entry> table_;
  std::vector<double> ranges_;
  double cutoff_;
  NeighbourList list_{NeighbourList::Listing::all_around_each_centre, 0.5};
  std::vector<double> ranges_of_centre_;
  BondShells shells_;
};

}  // namespace druse
