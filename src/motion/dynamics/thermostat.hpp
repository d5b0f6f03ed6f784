#pragma once

#include <array>

#include "motion/dynamics/system.hpp"

namespace druse {

/// Each gives the canonical ensemble.
struct Thermostat {
  enum class Kind : std::uint8_t { rescale, langevin, nose_hoover };
  static constexpr std::array<std::string_view, 3> names = {"rescale", "langevin", "nose-hoover"};

  Kind kind = Kind::rescale;
  double period = 100;            ///< fs
  std::array<double, 3> chain{};  ///< the friction of each of Nosé and Hoover's links, in 1/fs

  /// Acts on the velocities for that long.
  void act(DynamicalSystem& system, double time, double thermal_energy, Random& random);
};

}  // namespace druse
