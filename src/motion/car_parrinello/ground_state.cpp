#include "motion/car_parrinello/ground_state.hpp"

namespace druse {
namespace {

constexpr double ground_tolerance = 1e-10;  // Hartree for each band
constexpr int most_descents = 20'000;
constexpr int descents_without_progress = 300;

/// Takes out what lies in the span of psi.
BlockPtr across(const BandSpace& space, const Block& psi, const Block& block, bool is_h_psi) {
  return space.rotate(std::array{Product{&block, {}}, Product{&psi, -space.overlap(psi, block, is_h_psi)}});
}

Orbitals residuals_of(OrbitalFunctional& functional, const Orbitals& psi) {
  Orbitals residuals = functional.apply(psi);
  for (std::size_t i = 0; i < psi.size(); ++i) residuals[i] = across(functional.space(), *psi[i], *residuals[i], true);
  return residuals;
}

double inner_product(const BandSpace& space, const Orbitals& a, const Orbitals& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += space.real_trace(*a[i], *b[i], {});
  return sum;
}

Orbitals moved_along(const BandSpace& space, const Orbitals& psi, const Orbitals& direction, double length) {
  Orbitals moved;
  for (std::size_t i = 0; i < psi.size(); ++i) {
    const BlockPtr sum = space.scaled(*psi[i], {});
    space.combine(1, *sum, length, {}, *direction[i]);
    moved.push_back(space.orthonormalised(*sum));
  }
  return moved;
}

}  // namespace

// The line search goes by slopes alone, which single precision resolves far better than energies.
int find_ground_state(OrbitalFunctional& functional, Orbitals& psi, Descending method,
                      const std::function<void(int, double)>& report) {
  const BandSpace& space = functional.space();
  int bands = 0;
  for (BlockPtr& block : psi) {
    block = space.orthonormalised(*block);
    bands += block->bands();
  }
  Orbitals direction;
  Orbitals last_residuals;
  double last_error = 0;
  double length = 0.5;
  std::pair to_beat(std::numeric_limits<double>::infinity(), 0);
  for (int step = 0; step < most_descents && step < to_beat.second + descents_without_progress; ++step) {
    Orbitals residuals = residuals_of(functional, psi);
    Orbitals smoothed;
    for (std::size_t i = 0; i < psi.size(); ++i) {
      const BlockPtr own = space.scaled(*residuals[i], {});
      const Eigen::VectorXd kinetic = space.kinetic_energies(*psi[i]);
      space.precondition(*own, Eigen::VectorXd::Constant(kinetic.size(), kinetic.mean()));
      smoothed.push_back(across(space, *psi[i], *own, false));
    }
    const double error = inner_product(space, residuals, smoothed);
    report(step, functional.electrons_in_a_band() * error);
    if (error < ground_tolerance * bands) return step;
    if (error < to_beat.first) to_beat = {error / 2, step};

    // Polak and Ribière's.
    const bool is_conjugate = method == Descending::conjugate_gradients && step > 0;
    const double kept = is_conjugate ? (error - inner_product(space, last_residuals, smoothed)) / last_error : 0;
    const bool keeps = kept > 0 && kept * inner_product(space, direction, residuals) < error / 2;
    for (std::size_t i = 0; i < psi.size(); ++i) {
      const BlockPtr earlier = keeps ? across(space, *psi[i], *direction[i], false) : nullptr;
      space.combine(-1, *smoothed[i], keeps ? kept : 0, {}, keeps ? *earlier : *psi[i]);
    }
    direction = std::move(smoothed);
    const double slope = inner_product(space, direction, residuals);
    const double later =
        inner_product(space, direction, residuals_of(functional, moved_along(space, psi, direction, length)));
    length *= later > slope ? std::min(slope / (slope - later), 3.0) : 3;
    length = std::min(length, 0.5 * std::sqrt(bands / inner_product(space, direction, direction)));
    psi = moved_along(space, psi, direction, length);
    last_residuals = std::move(residuals);
    last_error = error;
  }
  fail("the orbitals did not reach the ground state, as happens without a gap; use --method born-oppenheimer");
}

}  // namespace druse
