#pragma once

#include <array>
#include <limits>
#include <tuple>
#include <vector>

#include "base/simd.hpp"

namespace druse {

/// What the kernels of a force field add to.
struct ForceSums {
  double energy = 0;
  std::array<double, 6> strain_derivative{};  ///< dE/d(strain): xx, yy, zz, yz, xz, xy
  std::tuple<std::vector<Quad<float>>, std::vector<Quad<double>>> forces_by_precision;
  bool is_inside_core = false;  ///< some pair is closer than its potential can describe

  template <class T>
  Quad<T>* forces() {
    return std::get<std::vector<Quad<T>>>(forces_by_precision).data();
  }

  /// Adds an energy that goes as 1 / V.
  void add_inverse_to_volume(double term) {
    energy += term;
    for (int axis = 0; axis < 3; ++axis) strain_derivative[axis] -= term;
  }

  void clear(int atoms) {
    energy = 0;
    strain_derivative = {};
    is_inside_core = false;
    std::get<0>(forces_by_precision).assign(atoms, {});
    std::get<1>(forces_by_precision).assign(atoms, {});
  }
};

/// No force field is trusted at distances below this, in Å.
inline constexpr double least_core_radius = 0.3;

}  // namespace druse
