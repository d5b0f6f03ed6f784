#pragma once

#include <algorithm>
#include <optional>

#include "search/blocks.hpp"

namespace druse {

/// The lower convex hull of enthalpies for each atom, over the fractions of some blocks. With one block, it is the
/// lowest enthalpy. A pure block that is not known yet counts as very high.
class Hull {
 public:
  struct Point {
    Fractions fractions;
    double enthalpy;
    std::int64_t name;  ///< the caller's; not negative
  };

  explicit Hull(int blocks);

  /// Returns how far below the hull it was, or 0.
  double add(const Point& point);

  /// The enthalpy of the best mixture of phases there.
  [[nodiscard]] double floor_at(const Fractions& fractions) const;

  /// Whether each pure block is known.
  [[nodiscard]] bool is_complete() const;

  /// Against the pure blocks, if those that it needs are known.
  [[nodiscard]] std::optional<double> formation_enthalpy(const Fractions& fractions, double enthalpy) const;

  /// The compounds by formation enthalpy, and then the pure blocks.
  [[nodiscard]] std::vector<Point> vertices() const;

  [[nodiscard]] bool has_vertex(std::int64_t name) const { return std::ranges::count(points_, name, &Point::name) > 0; }

  /// The names of the phases that coexist in each.
  [[nodiscard]] const std::vector<std::vector<std::int64_t>>& facets() const { return facets_; }

 private:
  [[nodiscard]] Fractions of_pure_blocks() const;
  void rebuild();

  int blocks_;
  std::vector<Point> points_;          ///< the pure blocks first
  std::vector<Fractions> potentials_;  ///< of each facet: its enthalpy is their product with the fractions
  std::vector<std::vector<std::int64_t>> facets_;
};

}  // namespace druse
