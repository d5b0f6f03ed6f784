#pragma once

#include "engines/dft/orbital_functional.hpp"

namespace druse {

/// Orbitals with a fictitious mass, which stay orthonormal. In atomic units, with f electrons in a band,
///   mu(G) psi'' = -f H psi + psi Lambda,   K = sum mu(G) |psi'(G)|^2.
/// Short waves are heavier, mu(G) = mu max(1, G^2 / (2 E_c)), so that none is much faster than the wave at E_c
/// (Tassone, Mauri and Car, Phys. Rev. B 50, 10561).
class MovingOrbitals {
 public:
  MovingOrbitals(const OrbitalFunctional& functional, double mass_cutoff);

  double mass = 1;

  [[nodiscard]] const Orbitals& psi() const { return psi_; }

  /// At rest.
  void place(Orbitals psi);

  /// Sets the velocities of a steady motion from orbitals that were near these that long ago.
  void come_from(const Orbitals& earlier, double time);

  void kick(const Orbitals& h_psi, double time);
  void drift(double time);
  void constrain_velocities();
  void scale_velocities(double factor);

  [[nodiscard]] double kinetic_energy() const;

  /// The mass that orbitals add to the atoms which drag them along, if `mass` is 1: (2 / 3) sum mu(G) G^2 |psi(G)|^2.
  [[nodiscard]] double dragged_mass() const;

  [[nodiscard]] Document checkpoint() const;
  void restore(const Document& checkpoint);

 private:
  const OrbitalFunctional& functional_;
  std::vector<double> weights_, inverse_weights_;  ///< mu(G) / mu
  Orbitals psi_, velocities_;
};

}  // namespace druse
