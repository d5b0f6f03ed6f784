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

  /// Takes in another's, which are for the same atoms.
  void add(ForceSums& other) {
    energy += other.energy;
    for (int i = 0; i < 6; ++i) strain_derivative[i] += other.strain_derivative[i];
    is_inside_core = is_inside_core || other.is_inside_core;
    for (std::size_t atom = 0; atom < std::get<1>(forces_by_precision).size(); ++atom) {
      Quad<double>& own = forces<double>()[atom];
      const Quad<double>& precise = other.forces<double>()[atom];
      const Quad<float>& single = other.forces<float>()[atom];
      own = {own.x + precise.x + single.x, own.y + precise.y + single.y, own.z + precise.z + single.z, 0};
    }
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
