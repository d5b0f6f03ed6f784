#pragma once

#include "engines/engine.hpp"
#include "motion/dynamics/system.hpp"

namespace druse {

/// Atoms that move under any engine's forces. Pinned atoms stay where they are, and without any the centre of mass
/// does.
class EngineSystem final : public DynamicalSystem {
 public:
  using Evaluate = std::function<const Evaluation&(const Structure&)>;

  EngineSystem(Engine& engine, Structure structure);

  /// Whoever evaluates keeps their own state.
  EngineSystem(Evaluate evaluate, Structure structure);

  /// Atoms are not wrapped into the cell.
  [[nodiscard]] const Structure& structure() const { return structure_; }

  void update_forces(Detail detail) override;
  void kick(double time) override;
  void drift(double time) override;
  void scale_velocities(int /*group*/, double factor) override { velocities_ *= factor; }
  void mix_velocities(int group, double kept, double thermal_energy, Random& random) override;
  void stretch(const Mat3& by) override;

  [[nodiscard]] double degrees_of_freedom(int group) const override;
  [[nodiscard]] double kinetic_energy(int group) const override;
  [[nodiscard]] double volume() const override { return structure_.volume(); }
  [[nodiscard]] Readings readings() const override;

  Document checkpoint() override;
  void restore(const Document& checkpoint) override;

 private:
  Engine* engine_ = nullptr;
  Evaluate evaluate_;
  Structure structure_;
  Eigen::RowVectorXd masses_;        ///< eV fs^2 / Å^2
  Eigen::Matrix3Xd inverse_masses_;  ///< zero where an atom is pinned
  Eigen::Matrix3Xd velocities_, accelerations_;
  int pinned_ = 0;
  double energy_ = 0;
  Mat3 stress_ = Mat3::Zero();
};

}  // namespace druse
