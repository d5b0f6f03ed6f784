#pragma once

#include "base/document.hpp"
#include "base/random.hpp"

namespace druse {

/// Owns positions and velocities, wherever they live. Integrators, thermostats and barostats are written on this alone.
/// Units are eV, Å and fs. The centre of mass is at rest, and stays so.
class DynamicalSystem {
 public:
  virtual ~DynamicalSystem() = default;

  /// For the present positions. Throws if the model has broken down.
  virtual void update_forces() = 0;

  /// v += F dt / m
  virtual void kick(double time) = 0;

  /// x += v dt. Throws if an atom would fly.
  virtual void drift(double time) = 0;

  virtual void scale_velocities(double factor) = 0;

  /// v = kept v + sqrt(1 - kept^2) w, where w is drawn from Maxwell's distribution at this kT.
  virtual void mix_velocities(double kept, double thermal_energy, Random& random) = 0;

  /// Applies a symmetric matrix to the cell and the positions, and its inverse to the velocities.
  virtual void stretch(const Mat3& by) = 0;

  [[nodiscard]] virtual int degrees_of_freedom() const = 0;
  [[nodiscard]] virtual double volume() const = 0;
  [[nodiscard]] virtual double potential_energy() const = 0;
  [[nodiscard]] virtual double kinetic_energy() const = 0;

  /// With the kinetic part. Compression is positive.
  [[nodiscard]] virtual Mat3 pressure_tensor() const = 0;

  /// A system that is restored from this goes on as this one does from now.
  virtual Document checkpoint() = 0;
  virtual void restore(const Document& checkpoint) = 0;
};

}  // namespace druse
