#pragma once

#include "engines/molecular/topology.hpp"

namespace druse::molecular {

/// The bicubic surface through a map, with the slopes of periodic cubic splines at its points.
class MapSurface {
 public:
  struct Value {
    double energy, by_first, by_second;
  };

  explicit MapSurface(const CorrectionMap& map);

  /// The angles are from -pi to pi.
  [[nodiscard]] Value at(double first, double second) const;

 private:
  int size_;
  std::array<std::vector<double>, 4> knots_;  ///< the energy, and its slopes by the second, the first and both
};

}  // namespace druse::molecular
