#pragma once

#include <vector>

#include "base/algebra.hpp"

namespace druse {

/// Finds, in constant time, which of a set of points a position coincides with in a periodic cell.
class SiteIndex {
 public:
  /// Points coincide within `tolerance` Å, which must be well under the cell's size.
  SiteIndex(const Mat3& lattice, double tolerance, int expected_sites);

  /// Sites are numbered in the order of adding.
  void add(const Vec3& fractional);

  /// The nearest site within the tolerance, or -1.
  [[nodiscard]] int find(const Vec3& fractional) const;

 private:
  [[nodiscard]] int bin(const IntVec3& cell) const;

  Mat3 reduced_;
  Mat3 to_reduced_;
  double tolerance_;
  Vec3 margin_;
  IntVec3 bins_;
  std::vector<int> last_in_bin_;
  std::vector<int> previous_in_bin_;
  std::vector<Vec3> sites_;
};

}  // namespace druse
