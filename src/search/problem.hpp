#pragma once

#include "search/order.hpp"
#include "search/standings.hpp"

namespace druse {

/// What a search is to solve, with everything read and checked.
struct Problem {
  SearchSettings settings;
  Composition written;     ///< the formula as given; of a mixture, one of each block
  std::vector<int> sizes;  ///< the units of the cells
  std::vector<Structure> seeds;
  Workshop workshop;
  std::vector<int> keeps;  ///< the most structures that each stage is given

  /// Whether the search runs on a model that is learned from the first stage, and the potential that it starts from.
  bool is_guided = false;
  std::shared_ptr<const Engine> given_guide;

  /// Whether results are taken in the order of planning, which makes the search repeatable, or as they finish.
  bool takes_results_in_order = true;

  /// For each stage.
  [[nodiscard]] std::vector<Likeness> likenesses() const;

  [[nodiscard]] int most_atoms() const { return blocks().atoms_in(sizes.back()); }
  [[nodiscard]] const Blocks& blocks() const { return workshop.blocks; }
  [[nodiscard]] int units_of(const Structure& structure) const { return blocks().units_of(structure.composition()); }

  /// The formula as given, or the blocks.
  [[nodiscard]] std::string name() const { return blocks().is_mixture() ? blocks().name() : written.formula(); }

  /// A named job on a ranked structure. Its random stream follows from the structure, and not from when it was stored.
  [[nodiscard]] Job job_on(const Record& parent, Order order) const;

  /// The first stage whose evaluations are to be spared, from 1; or 0.
  [[nodiscard]] int first_dear_stage() const;
};

}  // namespace druse
