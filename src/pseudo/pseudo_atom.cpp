#include "pseudo/pseudo_atom.hpp"

#include <algorithm>
#include <numbers>
#include <utility>
#include "base/matrices.hpp"

namespace druse {
namespace {

constexpr int gaussians = 16;
constexpr int shells_of_a_channel = 2;
constexpr double atom_temperature = 0.02;

/// The radial problem of one l, on orthonormal combinations of r^(l+1) exp(-a r^2).
struct AtomChannel {
  int l;
  Eigen::MatrixXd basis;
  Eigen::MatrixXd fixed_part;  ///< kinetic energy and projectors

  AtomChannel(const Pseudopotential& pseudo, int angular) : l(angular), basis(pseudo.grid.r.size(), gaussians) {
    const auto& [r, weights] = pseudo.grid;
    Eigen::MatrixXd kinetic(r.size(), gaussians);
    for (int i = 0; i < gaussians; ++i) {
      const double a = 0.06 * std::pow(1.65, i);
      basis.col(i) = (r * std::sqrt(a)).pow(l + 1) * (-(a * r.square()).min(200)).exp();
      kinetic.col(i) = (a * (2 * l + 3) - 2 * a * a * r.square()) * basis.col(i).array();
    }
    const auto weighted = weights.matrix().asDiagonal();
    Eigen::MatrixXd orthonormal = matrix_product(basis.transpose(), weighted * basis);
    const Eigen::VectorXd norms = diagonalise_symmetric(orthonormal).cwiseSqrt();
    orthonormal *= norms.cwiseInverse().asDiagonal();
    basis = matrix_product(basis, orthonormal);
    fixed_part = matrix_product(basis.transpose(), weighted * matrix_product(kinetic, orthonormal));
    fixed_part = ((fixed_part + fixed_part.transpose()) / 2).eval();
    for (const Shell& projector : pseudo.projectors) {
      const Eigen::VectorXd projection = basis.transpose() * (weights * projector.r_times_f).matrix();
      if (projector.l == l) fixed_part += projector.weight * projection * projection.transpose();
    }
  }
};

Eigen::ArrayXd screening_of(const Pseudopotential& pseudo, const Eigen::ArrayXd& density) {
  const auto& [r, weights] = pseudo.grid;
  const Eigen::ArrayXd inverse_r = r.max(1e-9).inverse();
  const Eigen::ArrayXd charges = weights * density;
  Eigen::ArrayXd hartree(r.size());
  double inside = 0;
  double outside = (charges * inverse_r).sum();
  for (int i = 0; i < r.size(); ++i) {
    inside += charges[i];
    outside -= charges[i] * inverse_r[i];
    hartree[i] = inside * inverse_r[i] + outside;
  }
  const Eigen::ArrayXd with_core = pseudo.core_density.size() > 0 ? density + pseudo.core_density : density;
  const Eigen::ArrayXXd points = (with_core * inverse_r.square() / (4 * std::numbers::pi)).transpose();
  return hartree + XcKernel(Functional::lda, 1).at(points, {}).by_density.row(0).transpose();
}

/// Shares the electrons among the shells by Fermi's function.
void occupy_shells(std::vector<Shell>& shells, const std::vector<double>& levels, double electrons) {
  double low = std::ranges::min(levels) - 1;
  double high = std::ranges::max(levels) + 1;
  for (int step = 0; step < 40; ++step) {
    const double middle = (low + high) / 2;
    double total = 0;
    for (std::size_t i = 0; i < shells.size(); ++i)
      total += shells[i].weight = (4 * shells[i].l + 2) / (1 + std::exp((levels[i] - middle) / atom_temperature));
    (total < electrons ? low : high) = middle;
  }
}

}  // namespace

void solve_pseudo_atom(Pseudopotential& pseudo) {
  const auto& [r, weights] = pseudo.grid;
  int top_l = pseudo.valence > 2 ? 1 : 0;
  for (const Shell& projector : pseudo.projectors) top_l = std::max(top_l, projector.l);
  std::vector<AtomChannel> channels;
  for (int l = 0; l <= top_l; ++l) channels.emplace_back(pseudo, l);
  const Eigen::ArrayXd local =
      (pseudo.short_range - pseudo.valence * r.unaryExpr([](double x) { return std::erf(x); })) / r.max(1e-9);

  Eigen::ArrayXd density = r.square() * (-2 * r).exp();
  density *= pseudo.valence / (weights * density).sum();
  std::vector<Shell> shells;
  double share = 0.5;
  for (double change = pseudo.valence * 3; change > 3e-3 && share > 1e-3;) {
    const Eigen::VectorXd potential = weights * (local + screening_of(pseudo, density));
    std::vector<double> levels;
    shells.clear();
    for (const AtomChannel& channel : channels) {
      Eigen::MatrixXd states =
          channel.fixed_part + matrix_product(channel.basis.transpose(), potential.asDiagonal() * channel.basis);
      const Eigen::VectorXd energies = diagonalise_symmetric(states);
      for (int n = 0; n < shells_of_a_channel; ++n) {
        levels.push_back(energies[n]);
        shells.push_back({channel.l, channel.basis * states.col(n), 0});
      }
    }
    occupy_shells(shells, levels, pseudo.valence);
    Eigen::ArrayXd residual = -density;
    for (const Shell& shell : shells) residual += shell.weight * shell.r_times_f.square();
    const double before = std::exchange(change, (weights * residual.abs()).sum());
    share *= change < before ? 0.98 : 0.6;
    density += share * residual;
  }
  std::erase_if(shells, [](const Shell& shell) { return shell.weight < 0.1; });
  for (Shell& shell : shells) shell.r_times_f *= orbital_window(r);
  pseudo.orbitals = shells;
  pseudo.valence_density = density;
}

}  // namespace druse
