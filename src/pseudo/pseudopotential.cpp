#include "pseudo/pseudopotential.hpp"

#include <algorithm>
#include <numbers>

#include "base/algebra.hpp"
#include "base/error.hpp"
#include "base/matrices.hpp"
#include "base/units.hpp"
#include "pseudo/form_factor.hpp"

namespace druse {
namespace {

/// The error in pressure times volume that one atom may bring, in eV. A solid's bulk modulus times its volume is
/// some 10 eV for each atom, so the last keeps volumes well within 1%.
constexpr std::array allowed_virial = {0.4, 0.1, 0.01};
constexpr std::array least_cutoff = {6.0, 8.0, 10.0};
constexpr double highest_wave_number = 60;

/// The alkali metals and the noble gases make solids ten times softer than the rest. So do the elements of molecules,
/// but in most of their compounds they do not, and `coarse` does not pay for that.
double softness_of(Element element, Accuracy accuracy) {
  constexpr std::array noble_gases = {2, 10, 18, 36, 54, 86};
  constexpr std::array in_molecules = {1, 7, 8, 9, 17};
  constexpr std::array molecular_softness = {1, 2, 2};
  if (std::ranges::count(in_molecules, element.number()) > 0) return molecular_softness[static_cast<int>(accuracy)];
  return std::ranges::any_of(noble_gases, [&](int z) { return element.number() == z || element.number() == z + 1; })
             ? 4
             : 1;
}

}  // namespace

Eigen::ArrayXd simpson_weights(int points) {
  const int last = (points - 1) / 2 * 2;
  Eigen::ArrayXd weights = Eigen::ArrayXd::Zero(points);
  for (int i = 0; i < last; i += 2) weights.segment(i, 3) += Eigen::Array3d(1, 4, 1) / 3;
  if (last + 1 < points) weights.tail(3) += Eigen::Array3d(-1, 8, 5) / 12;
  return weights;
}

void Pseudopotential::add_projectors(int l, const std::vector<Eigen::ArrayXd>& r_times_f,
                                     const Eigen::MatrixXd& coupling) {
  if (r_times_f.empty()) return;
  // Diagonalising in an orthonormal basis leaves no large terms that cancel, which single precision could not bear.
  Eigen::MatrixXd functions(grid.r.size(), coupling.cols());
  for (int i = 0; i < coupling.cols(); ++i) functions.col(i) = r_times_f[i];
  Eigen::MatrixXd overlap = matrix_product(functions.transpose(), grid.weights.matrix().asDiagonal() * functions);
  const Eigen::VectorXd squares = diagonalise_symmetric(overlap);
  const auto kept = (squares.array() > 1e-13 * squares.maxCoeff()).count();
  if (kept == 0) return;
  const Eigen::MatrixXd parts = overlap.rightCols(kept) * squares.tail(kept).cwiseSqrt().asDiagonal();
  Eigen::MatrixXd modes = matrix_product(parts.transpose(), matrix_product(coupling, parts));
  const Eigen::VectorXd strengths = diagonalise_symmetric(modes);
  functions = matrix_product(functions, matrix_product(parts, squares.tail(kept).cwiseInverse().asDiagonal() * modes));
  for (int i = 0; i < kept; ++i) {
    if (strengths[i] != 0) projectors.push_back({l, functions.col(i), strengths[i]});
  }
}

// The energy that a cut-off at q leaves out is about the orbitals' kinetic energy T(q) past it. Straining the cell
// moves q, so the pressure is off by P V = (q / 3) |dT/dq| (Francis and Payne).
double cutoff_for(const Pseudopotential& pseudo, Accuracy accuracy) {
  const auto level = static_cast<int>(accuracy);
  if (pseudo.hinted_cutoffs) return (*pseudo.hinted_cutoffs)[level];
  const double allowed = allowed_virial[level] / units::hartree / softness_of(pseudo.element, accuracy);
  std::vector<FormFactor> orbitals;
  double tabulated = 0;
  double enough = std::sqrt(2 * least_cutoff[level]);
  // It must stay low for a while, since the orbitals have nodes in q.
  for (double q = enough; q < 1.25 * enough; q += 0.02) {
    if (enough > highest_wave_number) fail("{} is too hard for plane waves", pseudo.source);
    if (q > tabulated) {
      tabulated = 2 * q;
      orbitals.clear();
      for (const Shell& orbital : pseudo.orbitals) orbitals.emplace_back(pseudo.grid, orbital, tabulated);
    }
    double density = 0;
    for (std::size_t i = 0; i < orbitals.size(); ++i)
      density += pseudo.orbitals[i].weight * square(std::pow(q, pseudo.orbitals[i].l + 1) * orbitals[i].at(q).value);
    if (q / 3 * q * q / 2 * density / std::pow(2 * std::numbers::pi, 3) > allowed) enough = q;
  }
  return std::ceil(enough * enough - 1e-9) / 2;
}

}  // namespace druse
