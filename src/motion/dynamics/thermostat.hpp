#pragma once

#include <array>

#include "motion/dynamics/system.hpp"

namespace druse {

/// Each gives the canonical ensemble but Berendsen's, which only an .mdp file can ask for.
struct Thermostat {
  enum class Kind : std::uint8_t { rescale, langevin, nose_hoover, berendsen };
  static constexpr std::array<std::string_view, 3> names = {"rescale", "langevin", "nose-hoover"};

  Kind kind = Kind::rescale;
  double period = 100;                                  ///< fs
  double first_energy = 0, last_energy = first_energy;  ///< kT at the start and at the end of the run
  int group = 0;
  std::array<double, 3> chain{};  ///< the friction of each of Nosé and Hoover's links, in 1/fs

  /// Progress goes from 0 to 1.
  [[nodiscard]] double thermal_energy(double progress) const { return std::lerp(first_energy, last_energy, progress); }

  /// Acts on the velocities for that long, and returns the heat that it has supplied.
  double act(DynamicalSystem& system, double time, double progress, Random& random);
};

}  // namespace druse
