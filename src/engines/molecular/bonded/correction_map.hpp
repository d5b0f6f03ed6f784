#pragma once

#include "engines/molecular/topology.hpp"

namespace druse::molecular {

/// The bicubic surface through a map, with the slopes of periodic cubic splines at its points.
struct MapSurface {
  int size;
  std::vector<float> knots;  ///< as in MapKnots

  explicit MapSurface(const CorrectionMap& map);
};

}  // namespace druse::molecular
