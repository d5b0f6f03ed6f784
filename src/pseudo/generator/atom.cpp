#include "pseudo/generator/atom.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/matrices.hpp"

namespace druse {
namespace {

/// Anderson's mixing of the screening potential.
class PotentialMixer {
 public:
  Eigen::ArrayXd next(const Eigen::ArrayXd& input, const Eigen::ArrayXd& residual, const Eigen::ArrayXd& weights) {
    constexpr double share = 0.4;
    if (history_.size() == 6) history_.erase(history_.begin());
    Eigen::ArrayXd mixed = input + share * residual;
    // Far from the answer the steps are too large to extrapolate.
    if ((weights * residual).matrix().norm() > 1) history_.clear();
    Eigen::MatrixXd changes(input.size(), std::ssize(history_));
    for (int i = 0; i < changes.cols(); ++i) changes.col(i) = weights * (residual - history_[i].second);
    const Eigen::ArrayXd plain = mixed;
    if (!history_.empty()) {
      const Eigen::VectorXd along = least_squares(changes, weights * residual);
      for (int i = 0; i < along.size(); ++i) mixed -= along[i] * (plain - history_[i].first);
    }
    history_.emplace_back(plain, residual);
    return mixed;
  }

 private:
  std::vector<std::pair<Eigen::ArrayXd, Eigen::ArrayXd>> history_;
};

}  // namespace

Atom::Atom(int nuclear_charge, std::span<const Subshell> configuration, Functional functional) : grid(nuclear_charge) {
  const double z = nuclear_charge;
  const Eigen::ArrayXd& r = grid.r;
  const XcKernel kernel(functional, 1);
  for (const Subshell& shell : configuration) orbitals.push_back({shell, {-z * z / (4 * std::pow(shell.n, 4)), {}}});
  // Tietz's form of the Thomas-Fermi atom, with a unit charge left unscreened so that every shell is bound.
  Eigen::ArrayXd screening = (z - 1) * (1 - (1 + 0.6057 * std::cbrt(z) * r).square().inverse()) / r;
  PotentialMixer mixer;
  for (int iteration = 0; iteration < 300; ++iteration) {
    potential = screening - z / r;
    total_energy = 0;
    for (Orbital& orbital : orbitals) {
      static_cast<RadialEquation::State&>(orbital) = equation(orbital.l).bound_state(orbital.nodes(), orbital.energy);
      total_energy += orbital.electrons * orbital.energy;
    }
    const Eigen::ArrayXd all = density(true) + density(false);
    const Eigen::ArrayXd hartree = grid.hartree_potential(all);
    const LogGrid::Xc xc = grid.xc(kernel, all);
    total_energy += grid.integral(all * (hartree / 2 - screening)) + xc.energy;
    const Eigen::ArrayXd residual = hartree + xc.potential - screening;
    const Eigen::ArrayXd weights = (LogGrid::step * r * all * r.min(1)).sqrt();
    if ((weights * residual).matrix().norm() < 1e-8) return;
    screening = mixer.next(screening, residual, weights);
  }
  fail("the all-electron atom did not converge");
}

Eigen::ArrayXd Atom::density(bool of_valence) const {
  Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(grid.size());
  for (const Orbital& orbital : orbitals) {
    if (orbital.is_valence == of_valence) sum += orbital.electrons * orbital.u.square();
  }
  return sum;
}

int Atom::core_shells(int l) const {
  return static_cast<int>(
      std::ranges::count_if(orbitals, [&](const Orbital& orbital) { return orbital.l == l && !orbital.is_valence; }));
}

}  // namespace druse
