#pragma once

#include "base/document.hpp"
#include "base/random.hpp"
#include "engines/detail.hpp"

namespace druse {

inline constexpr double longest_flight = 1;  ///< Å: a run stops if an atom would move so far in one step

/// Of the present positions.
struct Readings {
  double potential = 0;
  double kinetic = 0, freedoms = 0;  ///< of the atoms
  double fictitious = 0;             ///< the kinetic energy of what else moves
  Mat3 pressure = Mat3::Zero();      ///< with the kinetic part; compression is positive
};

/// Owns positions and velocities, wherever they live. Integrators, thermostats and barostats are written on this alone.
/// Units are eV, Å and fs. What moves is in one or more groups, each of which may have its own thermostat.
class DynamicalSystem {
 public:
  virtual ~DynamicalSystem() = default;

  /// For the present positions, once in each step. Throws if the model has broken down.
  virtual void update_forces(Detail detail) = 0;

  /// v += F dt / m
  virtual void kick(double time) = 0;

  /// x += v dt, where v is first corrected so that any constraints will hold. Throws if an atom would fly.
  virtual void drift(double time) = 0;

  /// Takes out of the velocities what would break a constraint. Leap-frog does not need it.
  virtual void constrain_velocities() {}

  virtual void scale_velocities(int group, double factor) = 0;

  /// v = kept v + sqrt(1 - kept^2) w, where w is drawn from Maxwell's distribution at this kT.
  virtual void mix_velocities(int group, double kept, double thermal_energy, Random& random) = 0;

  /// Applies a symmetric matrix to the cell and the positions, and its inverse to the velocities.
  virtual void stretch(const Mat3& by) = 0;

  [[nodiscard]] virtual double degrees_of_freedom(int group) const = 0;

  /// Of the velocities as they stand.
  [[nodiscard]] virtual double kinetic_energy(int group) const = 0;
  [[nodiscard]] virtual double volume() const = 0;

  /// As far as the last update's detail goes.
  [[nodiscard]] virtual Readings readings() const = 0;

  /// A system that is restored from this goes on as this one does from now.
  virtual Document checkpoint() = 0;
  virtual void restore(const Document& checkpoint) = 0;
};

/// Velocities from Maxwell's distribution, scaled to exactly this kT.
inline void draw_velocities(DynamicalSystem& system, int group, double thermal_energy, Random& random) {
  system.mix_velocities(group, 0, thermal_energy, random);
  if (const double kinetic = system.kinetic_energy(group); kinetic > 0)
    system.scale_velocities(group, std::sqrt(system.degrees_of_freedom(group) * thermal_energy / (2 * kinetic)));
}

}  // namespace druse
