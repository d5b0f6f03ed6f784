#pragma once

#include "base/point.hpp"

namespace druse::molecular {

/// On a CPU a cluster is one block of four lanes, and a vector takes as many partners as it has blocks.
inline constexpr int cpu_cluster_size = 4;

/// The positions and charges of a cluster's atoms, or the forces on them.
struct alignas(64) Cluster {
  Point x, y, z, charge;

  [[nodiscard]] const float* data() const { return reinterpret_cast<const float*>(this); }
  [[nodiscard]] float* data() { return reinterpret_cast<float*>(this); }
};

}  // namespace druse::molecular
