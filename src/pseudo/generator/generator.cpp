#include "pseudo/generator/generator.hpp"

#include <Eigen/LU>
#include <numbers>

#include "base/algebra.hpp"
#include "base/error.hpp"
#include "base/matrices.hpp"
#include "pseudo/generator/pseudo_waves.hpp"
#include "pseudo/generator/transferability.hpp"

namespace druse {
namespace {

constexpr double output_step = 0.01;
constexpr int output_points = 1201;

/// What an empty channel is taken to hold in a solid, for the cut-off.
constexpr double borrowed_electrons = 0.02;

/// Projectors end with a kink. On an even point, Simpson's rule does not mind.
double on_even_point(double radius) { return 2 * output_step * std::ceil(radius / (2 * output_step) - 1e-6); }

/// Inside the radius, the even polynomial that joins the atom's potential with three derivatives.
Eigen::ArrayXd screened_local_potential(const Atom& atom, const Recipe& recipe) {
  const double radius = recipe.local_radius;
  Eigen::Matrix4d derivatives;
  for (int term = 0; term < 4; ++term) {
    derivatives(0, term) = 1;
    for (int order = 1; order < 4; ++order)
      derivatives(order, term) = derivatives(order - 1, term) * (2 * term - order + 1) / radius;
  }
  const Eigen::Vector4d c = derivatives.inverse() * atom.grid.derivatives_at(atom.potential, radius, 4);
  const Eigen::ArrayXd x = (atom.grid.r / radius).square();
  return (x < 1).select(c[0] + x * (c[1] + x * (c[2] + x * c[3])) + recipe.local_shift * (1 - x).pow(4),
                        atom.potential);
}

/// Teter's function, whose Fourier transform ends sharply (Phys. Rev. B 48, 5031), scaled to the outermost point where
/// the true core is as dense as the valence.
Eigen::ArrayXd model_core(const Atom& atom, const Recipe& recipe, const Eigen::ArrayXd& valence) {
  const Eigen::ArrayXd& r = atom.grid.r;
  const Eigen::ArrayXd core = atom.density(false);
  int crossing = atom.grid.index_of(5);
  while (crossing > 0 && core[crossing] <= valence[crossing]) --crossing;
  if (crossing == 0) fail("the core is nowhere denser than the valence, so it needs no model");
  const double before = std::log(core[crossing] / valence[crossing]);
  const double radius =
      r[crossing] * std::exp(LogGrid::step * before / (before - std::log(core[crossing + 1] / valence[crossing + 1])));
  const double height = recipe.core_height * atom.grid.at(core, radius) / square(radius);
  return r.unaryExpr([&](double distance) {
    const double x = distance / (recipe.core_width * radius);
    const double turn = 2 * std::numbers::pi * x;
    return x < 3 ? height * square(distance * std::sin(turn) / (turn * (1 - 4 * x * x) * (1 - x * x))) : 0;
  });
}

/// chi_i = (E_i - T - V_local) phi_i, coupled by the inverse of B_ij = <phi_i|chi_j>. Relativity leaves B a little
/// unsymmetric.
void add_channel(const Atom& atom, std::span<const PseudoWave> waves, const Eigen::ArrayXd& local,
                 Pseudopotential& pseudo) {
  const auto& [r, weights] = pseudo.grid;
  std::vector<Eigen::ArrayXd> projectors;
  Eigen::MatrixXd functions(r.size(), std::ssize(waves));
  Eigen::MatrixXd overlaps(functions.cols(), functions.cols());
  for (int i = 0; i < functions.cols(); ++i) {
    functions.col(i) = waves[i].at(atom.grid, r);
    projectors.emplace_back(
        (r < waves[i].radius - 1e-9).select(waves[i].potential_term(r) - local * functions.col(i).array(), 0));
  }
  for (int i = 0; i < functions.cols(); ++i)
    overlaps.col(i) = functions.transpose() * (weights * projectors[i]).matrix();
  const QrFactors factors = qr_factors_of((overlaps + overlaps.transpose()) / 2);
  pseudo.add_projectors(waves[0].l, projectors, matrix_product(factors.inverse_r, factors.q.transpose()));
}

}  // namespace

GeneratedPotential generate_potential(const Recipe& recipe, Functional functional) {
  GeneratedPotential made{
      {recipe.element, recipe.valence(), std::string(name_of(functional)), std::string(recipe.element.symbol())},
      Atom(recipe.element.number(), recipe.configuration, functional)};
  const Atom& atom = made.atom;
  const LogGrid& grid = atom.grid;
  Pseudopotential& pseudo = made.potential;
  pseudo.grid = {output_step * Eigen::ArrayXd::LinSpaced(output_points, 0, output_points - 1),
                 output_step * simpson_weights(output_points)};
  const Eigen::ArrayXd& r = pseudo.grid.r;

  const Eigen::ArrayXd local = screened_local_potential(atom, recipe);
  const Eigen::ArrayXd screened = grid.at(local, r);
  Eigen::ArrayXd valence = Eigen::ArrayXd::Zero(grid.size());
  std::vector<Shell> empty_shells;
  for (int l = 0; l < std::ssize(recipe.channels); ++l) {
    Recipe::Channel channel = recipe.channels[l];
    channel.radius = on_even_point(channel.radius);
    const auto waves = optimised_waves(atom, l, channel);
    add_channel(atom, waves, screened, pseudo);
    for (int n = l + atom.core_shells(l); const PseudoWave& wave : waves) {
      if (wave.electrons == 0) continue;
      valence += wave.electrons * wave.at(grid, grid.r).square();
      pseudo.orbitals.push_back(
          {l, wave.at(grid, r) * orbital_window(r), wave.electrons, fmt::format("{}{}", ++n, "SPDF"[l])});
    }
    if (waves[0].electrons > 0) continue;
    const Eigen::ArrayXd near = waves[0].at(grid, r) * (-(r / (channel.radius + 1)).pow(4).min(200)).exp();
    empty_shells.push_back({l, near / std::sqrt((pseudo.grid.weights * near.square()).sum()), borrowed_electrons});
  }
  pseudo.valence_density = grid.at(valence, r);

  Eigen::ArrayXd with_core = valence;
  if (recipe.core_height > 0) {
    const Eigen::ArrayXd core = model_core(atom, recipe, valence);
    pseudo.core_density = grid.at(core, r);
    with_core += core;
  }
  const Eigen::ArrayXd bare =
      local - grid.hartree_potential(valence) - grid.xc(XcKernel(functional, 1), with_core).potential;
  const Eigen::ArrayXd erf = r.unaryExpr([](double x) { return std::erf(x); });
  pseudo.short_range = (r * grid.at(bare, r) + pseudo.valence * erf) * (1 + ((r - 5.5) / 0.1).min(200).exp()).inverse();

  Pseudopotential filled = pseudo;
  filled.orbitals.insert(filled.orbitals.end(), empty_shells.begin(), empty_shells.end());
  pseudo.hinted_cutoffs = {cutoff_for(filled, Accuracy::coarse), cutoff_for(filled, Accuracy::medium),
                           cutoff_for(filled, Accuracy::fine)};
  for (int l = 0; l < std::ssize(recipe.channels); ++l)
    made.level_errors.push_back(checked_level_error(atom, pseudo, screened, l));
  return made;
}

}  // namespace druse
