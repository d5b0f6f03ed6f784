#pragma once

#include <vector>

#include "crystal/space_group.hpp"

namespace druse {

/// A kind of site: the points origin + directions * (u, v, w), and their images.
struct WyckoffPosition {
  Vec3 origin;
  Mat3 directions;                ///< lattice vectors along the site's line or plane; unused columns are zero
  int freedom;                    ///< 0 for a point, up to 3 for the general position
  std::vector<Operation> images;  ///< one operation for each atom of the orbit, the identity first

  [[nodiscard]] int multiplicity() const { return static_cast<int>(images.size()); }
};

/// A space group on its primitive cell, where multiplicities count the atoms of that cell.
struct PrimitiveGroup {
  int number;
  Mat3 axes;  ///< the primitive vectors in units of the conventional ones
  std::vector<Operation> operations;
  std::vector<WyckoffPosition> positions;

  /// Derived from the group's operations when first asked for.
  static const PrimitiveGroup& get(int number);

  [[nodiscard]] int order() const { return static_cast<int>(operations.size()); }
  [[nodiscard]] int centring() const { return static_cast<int>(std::lround(1 / axes.determinant())); }
  [[nodiscard]] bool has_inversion() const;
};

}  // namespace druse
