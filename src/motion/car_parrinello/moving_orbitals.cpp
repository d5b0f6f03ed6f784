#include "motion/car_parrinello/moving_orbitals.hpp"

#include "base/matrices.hpp"
#include "waves/stored_block.hpp"

namespace druse {
namespace {

constexpr double constraint_tolerance = 1e-9;
constexpr int most_constraint_iterations = 50;

/// The symmetric X for which A + X B + B^T X + X C X = 0, where C is small beside B, or empty. In the eigenvectors of
/// B's symmetric part, each correction is a division.
BandMatrix multipliers(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b, const Eigen::MatrixXd& c) {
  Eigen::MatrixXd basis = (b + b.transpose()) / 2;
  const Eigen::VectorXd values = diagonalise_symmetric(basis);
  const Eigen::MatrixXd back = basis.transpose();
  const auto turned = [&](const Eigen::MatrixXd& m) { return matrix_product(back, matrix_product(m, basis)); };
  const Eigen::ArrayXXd sums = values.replicate(1, values.size()).rowwise() + values.transpose();
  const Eigen::MatrixXd own_a = turned(a);
  Eigen::MatrixXd x = -own_a.array() / sums;
  if (c.size() > 0) {
    const Eigen::MatrixXd own_b = turned(b);
    const Eigen::MatrixXd half_c = turned(c) / 2;
    for (int iteration = 0;; ++iteration) {
      const Eigen::MatrixXd half = matrix_product(x, own_b + matrix_product(half_c, x));
      const Eigen::MatrixXd error = own_a + half + half.transpose();
      x.array() -= error.array() / sums;
      if (error.allFinite() && error.cwiseAbs().maxCoeff() < constraint_tolerance) break;
      if (iteration == most_constraint_iterations)
        fail("the orbitals cannot be kept orthonormal; use a shorter --timestep or a larger --electron-mass");
    }
  }
  return matrix_product(basis, matrix_product(x, back)).cast<Complex>();
}

}  // namespace

MovingOrbitals::MovingOrbitals(const OrbitalFunctional& functional, double mass_cutoff) : functional_(functional) {
  for (int wave = 0; wave < functional.waves().size(); ++wave) {
    weights_.push_back(std::max(1.0, functional.waves().vector(wave).squaredNorm() / (2 * mass_cutoff)));
    inverse_weights_.push_back(1 / weights_.back());
  }
}

void MovingOrbitals::place(Orbitals psi) {
  psi_ = std::move(psi);
  velocities_.clear();
  for (const BlockPtr& block : psi_) velocities_.push_back(functional_.space().scaled(*block, {}));
  scale_velocities(0);
}

void MovingOrbitals::come_from(const Orbitals& earlier, double time) {
  const BandSpace& space = functional_.space();
  for (std::size_t i = 0; i < psi_.size(); ++i) {
    // Only the change of the span counts.
    const BandMatrix within = space.overlap(*psi_[i], *earlier[i], false);
    const Eigen::MatrixXd align = within.real().transpose() / time;
    velocities_[i] =
        space.rotate(std::array{Product{earlier[i].get(), -align.cast<Complex>()},
                                Product{psi_[i].get(), matrix_product(within.real(), align).cast<Complex>()}});
  }
}

void MovingOrbitals::kick(const Orbitals& h_psi, double time) {
  for (std::size_t i = 0; i < psi_.size(); ++i)
    functional_.space().combine(1, *velocities_[i], -functional_.electrons_in_a_band() * time / mass, inverse_weights_,
                                *h_psi[i]);
}

// The constraints pull along psi / mu(G): psi + v dt + pull X must be orthonormal.
void MovingOrbitals::drift(double time) {
  const BandSpace& space = functional_.space();
  for (std::size_t i = 0; i < psi_.size(); ++i) {
    Block& psi = *psi_[i];
    const BlockPtr pull = space.scaled(psi, inverse_weights_);
    space.combine(1, psi, time, {}, *velocities_[i]);
    const Eigen::MatrixXd excess =
        space.overlap(psi, psi, true).real() - Eigen::MatrixXd::Identity(psi.bands(), psi.bands());
    const BlockPtr correction =
        space.rotate(std::array{Product{pull.get(), multipliers(excess, space.overlap(*pull, psi, false).real(),
                                                                space.overlap(*pull, *pull, true).real())}});
    space.combine(1, psi, 1, {}, *correction);
    space.combine(1, *velocities_[i], 1 / time, {}, *correction);
  }
}

void MovingOrbitals::constrain_velocities() {
  const BandSpace& space = functional_.space();
  for (std::size_t i = 0; i < psi_.size(); ++i) {
    const BlockPtr pull = space.scaled(*psi_[i], inverse_weights_);
    const Eigen::MatrixXd change = space.overlap(*psi_[i], *velocities_[i], false).real();
    const BandMatrix x = multipliers(change + change.transpose(), space.overlap(*pull, *psi_[i], true).real(), {});
    space.combine(1, *velocities_[i], 1, {}, *space.rotate(std::array{Product{pull.get(), x}}));
  }
}

void MovingOrbitals::scale_velocities(double factor) {
  for (const BlockPtr& velocities : velocities_)
    functional_.space().combine(1, *velocities, factor - 1, {}, *velocities);
}

double MovingOrbitals::kinetic_energy() const {
  double sum = 0;
  for (const BlockPtr& velocities : velocities_)
    sum += functional_.space().real_trace(*velocities, *velocities, weights_);
  return mass * sum;
}

double MovingOrbitals::dragged_mass() const {
  std::vector<double> moments = weights_;
  for (int wave = 0; wave < std::ssize(moments); ++wave)
    moments[wave] *= functional_.waves().vector(wave).squaredNorm();
  double sum = 0;
  for (const BlockPtr& block : psi_) sum += functional_.space().real_trace(*block, *block, moments);
  return 2 * sum / 3;
}

Document MovingOrbitals::checkpoint() const {
  Document state = {{"mass", mass}};
  for (std::size_t i = 0; i < psi_.size(); ++i) {
    state["orbitals"].push_back(stored_block(functional_.space(), *psi_[i]));
    state["velocities"].push_back(stored_block(functional_.space(), *velocities_[i]));
  }
  return state;
}

void MovingOrbitals::restore(const Document& checkpoint) {
  mass = checkpoint.at("mass");
  for (const auto& [blocks, key] : {std::pair(&psi_, "orbitals"), {&velocities_, "velocities"}}) {
    blocks->clear();
    for (const Document& block : checkpoint.at(key))
      blocks->push_back(restored_block(functional_.space(), functional_.waves().size(), block));
  }
}

}  // namespace druse
