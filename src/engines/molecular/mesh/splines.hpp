#pragma once

#include <array>

// Kernels include this, so it is C++17.
namespace druse::molecular {

inline constexpr int highest_mesh_order = 12;

/// Cardinal B-splines: the weight of point k after an atom's cell is the sum of coefficients[p][k] t^p.
struct Splines {
  using Table = std::array<std::array<float, highest_mesh_order>, highest_mesh_order>;
  Table weights{}, slopes{};
};

}  // namespace druse::molecular
