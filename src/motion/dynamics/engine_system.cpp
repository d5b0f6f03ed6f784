#include "motion/dynamics/engine_system.hpp"

#include "base/matrix_bytes.hpp"
#include "base/units.hpp"

namespace druse {

EngineSystem::EngineSystem(Engine& engine, Structure structure)
    : EngineSystem(
          [&engine](const Structure& now) -> const Evaluation& { return engine.evaluate(now, {.is_next_step = true}); },
          std::move(structure)) {
  engine_ = &engine;
}

EngineSystem::EngineSystem(Evaluate evaluate, Structure structure)
    : evaluate_(std::move(evaluate)),
      structure_(std::move(structure)),
      masses_(structure_.size()),
      inverse_masses_(3, structure_.size()),
      velocities_(Eigen::Matrix3Xd::Zero(3, structure_.size())),
      accelerations_(velocities_) {
  for (int atom = 0; atom < structure_.size(); ++atom) {
    masses_[atom] = structure_.elements[atom].mass() * units::dalton;
    const auto pins = structure_.pinned.empty() ? 0 : std::ranges::count(structure_.pinned[atom], true);
    if (pins % 3 != 0)
      fail("atom {} is pinned along some axes only; in dynamics, pin it wholly or not at all", atom + 1);
    inverse_masses_.col(atom).setConstant(pins > 0 ? 0 : 1 / masses_[atom]);
    pinned_ += pins > 0 ? 1 : 0;
  }
  if (degrees_of_freedom(0) == 0) fail("nothing in this cell can move; use --repeat for a larger one");
}

void EngineSystem::update_forces(Detail /*detail*/) {
  const Evaluation& result = evaluate_(structure_);
  if (!result.breakdown.empty()) fail("{}", result.breakdown);
  if (!std::isfinite(result.energy)) fail("the energy is not finite");
  energy_ = result.energy;
  stress_ = result.stress;
  const Eigen::Map<const Eigen::Matrix3Xd> forces(result.forces[0].data(), 3, structure_.size());
  accelerations_ = forces.cwiseProduct(inverse_masses_);
  // Meshes and grids leave a small net force.
  if (pinned_ == 0) accelerations_.colwise() -= Vec3(forces.rowwise().sum() / masses_.sum());
}

void EngineSystem::kick(double time) { velocities_ += time * accelerations_; }

void EngineSystem::drift(double time) {
  const Mat3 to_fractional = time * structure_.lattice.inverse();
  for (int atom = 0; atom < structure_.size(); ++atom) {
    const Vec3 velocity = velocities_.col(atom);
    if (!(velocity.squaredNorm() * time * time < square(longest_flight)))
      fail("atom {} ({}) would move {:.3g} Å in one step; use a shorter --timestep, or relax the structure first",
           atom + 1, structure_.elements[atom].symbol(), velocity.norm() * time);
    structure_.fractional[atom] += to_fractional * velocity;
  }
}

void EngineSystem::mix_velocities(int /*group*/, double kept, double thermal_energy, Random& random) {
  const double share = (1 - kept * kept) * thermal_energy;
  for (int atom = 0; atom < structure_.size(); ++atom)
    velocities_.col(atom) =
        kept * velocities_.col(atom) + std::sqrt(share * inverse_masses_(0, atom)) * random.normal_vector();
  if (pinned_ == 0) velocities_.colwise() -= Vec3(velocities_ * masses_.transpose() / masses_.sum());
}

void EngineSystem::stretch(const Mat3& by) {
  structure_.lattice = by * structure_.lattice;
  const Mat3 inverse = by.inverse();
  for (auto velocity : velocities_.colwise()) velocity = Vec3(inverse * velocity);
}

double EngineSystem::degrees_of_freedom(int /*group*/) const { return 3 * (structure_.size() - std::max(pinned_, 1)); }

double EngineSystem::kinetic_energy(int /*group*/) const {
  return velocities_.colwise().squaredNorm().dot(masses_) / 2;
}

Readings EngineSystem::readings() const {
  Mat3 flux = Mat3::Zero();
  for (int atom = 0; atom < structure_.size(); ++atom)
    flux += masses_[atom] * velocities_.col(atom) * velocities_.col(atom).transpose();
  return {energy_, flux.trace() / 2, degrees_of_freedom(0), 0, flux / volume() - stress_};
}

Document EngineSystem::checkpoint() {
  return {{"engine", engine_ != nullptr ? engine_->saved_state() : Document()},
          {"lattice", bytes_of_matrix(structure_.lattice)},
          {"fractional", bytes_of_matrix(structure_.fractional)},
          {"velocities", bytes_of_matrix(velocities_)},
          {"accelerations", bytes_of_matrix(accelerations_)},
          {"stress", bytes_of_matrix(stress_)},
          {"energy", energy_}};
}

void EngineSystem::restore(const Document& checkpoint) {
  fill_matrix(structure_.lattice, checkpoint.at("lattice"));
  fill_matrix(structure_.fractional, checkpoint.at("fractional"));
  fill_matrix(velocities_, checkpoint.at("velocities"));
  fill_matrix(accelerations_, checkpoint.at("accelerations"));
  fill_matrix(stress_, checkpoint.at("stress"));
  energy_ = checkpoint.at("energy");
  if (engine_ != nullptr) engine_->restore_state(checkpoint.at("engine"), structure_);
}

}  // namespace druse
