#pragma once

#include "motion/car_parrinello/ground_state.hpp"
#include "motion/car_parrinello/moving_orbitals.hpp"
#include "motion/dynamics/engine_system.hpp"

namespace druse {

/// In atomic units.
struct ElectronSettings {
  std::optional<double> mass;
  double mass_cutoff = 1.25;
  Descending descending = Descending::conjugate_gradients;
  bool has_thermostat = false;
};

/// Atoms, which are group 0, and orbitals, which are group 1, under velocity Verlet (Car and Parrinello, Phys. Rev.
/// Lett. 55, 2471).
class CarParrinelloSystem final : public DynamicalSystem {
 public:
  static constexpr int electron_group = 1;

  CarParrinelloSystem(const Method& method, const Structure& structure, const ElectronSettings& settings, Team& team,
                      const BandDevice& device);

  /// Once the atoms have their velocities: finds the ground state, and sets the orbitals moving with the atoms, so that
  /// they start without a jolt. Unless it is given, the mass is the largest up to 400 at which the slowest orbital is
  /// three times as fast as the fastest vibration, and the orbitals add under 5% to the atoms' mass.
  void start(const std::function<void(std::string_view)>& report);

  [[nodiscard]] const Structure& structure() const { return atoms_.structure(); }
  [[nodiscard]] double electron_mass() const { return orbitals_.mass; }
  [[nodiscard]] double gap() const;             ///< eV, when it was last found
  [[nodiscard]] double usual_timestep() const;  ///< fs

  /// The kinetic energy of orbitals that follow atoms with this one.
  [[nodiscard]] double following_energy(double atoms_kinetic) const { return drag_ * atoms_kinetic; }

  void update_forces(Detail detail) override;
  void kick(double time) override;
  void drift(double time) override;

  /// Also throws if the orbitals have heated up.
  void constrain_velocities() override;
  void scale_velocities(int group, double factor) override;
  void mix_velocities(int group, double kept, double thermal_energy, Random& random) override;
  void stretch(const Mat3& by) override;

  [[nodiscard]] double degrees_of_freedom(int group) const override;
  [[nodiscard]] double kinetic_energy(int group) const override;
  [[nodiscard]] double volume() const override { return atoms_.volume(); }
  [[nodiscard]] Readings readings() const override;

  Document checkpoint() override;
  void restore(const Document& checkpoint) override;

 private:
  void check_gap();

  ElectronSettings settings_;
  OrbitalFunctional functional_;
  MovingOrbitals orbitals_;
  Orbitals h_psi_;
  EngineSystem atoms_;
  Evaluation evaluation_;
  Detail detail_ = Detail::energy;
  std::int64_t updates_ = 0;
  double gap_ = 0;
  double drag_ = 0;     ///< the orbitals' share of the mass that moves
  double hottest_ = 0;  ///< the atoms' largest kinetic energy so far
};

}  // namespace druse
