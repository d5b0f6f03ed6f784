#pragma once

#include "base/settings.hpp"
#include "engines/classical/pair_engine.hpp"

namespace druse {

/// The keys of an engine of kind "pair".
struct PairSettings {
  std::optional<double> cutoff;
  bool shift = false;
  Table charges, buckingham, morse, lennard_jones, repulsion12;

  void declare(Settings& settings);

  /// `table` is the [engine] table, for errors. Refuses a model that leaves out an element, or a pair that needs terms.
  [[nodiscard]] PairModel model(const std::vector<Element>& elements, const Table& table) const;
};

}  // namespace druse
