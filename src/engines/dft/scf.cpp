#include "engines/dft/scf.hpp"

#include <algorithm>
#include <limits>

#include "base/error.hpp"
#include "base/units.hpp"

namespace druse {
namespace {

constexpr int attempts = 3;
constexpr int patience = 12;  // iterations without halving the error

constexpr double band_share = 0.025;       // of the SCF's error, that the next bands may have
constexpr double quick_grid_floor = 1e-6;  // of the error for each electron

}  // namespace

Scf::Scf(const DensityBasis& basis, std::span<const Operation> operations, Electrons& electrons, const Workbench& bench)
    : basis_(basis),
      electrons_(electrons),
      bench_(bench),
      operations_(operations),
      symmetry_(basis.waves, operations),
      exact_grid_(basis.waves, exact_grid_size(basis, bench.band_engine), operations, bench.team),
      terms_(density_terms(basis, bench.method, bench.team)),
      mixer_(basis, bench.method.spins) {}

Field Scf::potential_of(const Field& density, Derivatives* derivatives) const {
  return bench_.clock.timed(Work::potential, [&] {
    Field potential = Field::Zero(density.rows(), density.cols());
    for (const auto& term : terms_) term->add(density, grid(), potential, derivatives);
    symmetry_.symmetrise(potential);
    return potential;
  });
}

/// The density that the present one leads to.
std::optional<Field> Scf::response(double band_tolerance) {
  potential_ = potential_of(density_, nullptr);
  std::vector<LocalPotential> on_grid;
  for (const auto& column : potential_.colwise()) on_grid.emplace_back(grid().size(), grid().values(column));
  if (!electrons_.solve(on_grid, band_tolerance)) return std::nullopt;
  has_enough_bands_ = electrons_.occupy();
  Field output = electrons_.density(grid());
  output *= basis_.cell.electrons / (basis_.cell.volume * output.row(0).real().sum());
  // The quick grid says nothing of the shortest waves, so they stay as they are.
  for (int wave = 0; quick_grid_ && wave < basis_.size(); ++wave) {
    if (!quick_grid_->holds(wave)) output.row(wave) = density_.row(wave);
  }
  symmetry_.symmetrise(output);
  return output;
}

Mixer::Settings Scf::mixing(int attempt) const {
  const bool is_gapped = electrons_.filling().is_gapped && attempt == 0;
  const double screening = 0.9 * std::pow(basis_.cell.electrons / basis_.cell.volume / 0.05, 0.25);
  return {bench_.method.mixing * std::pow(0.4, attempt), screening, is_gapped ? 5.0 : 50};
}

bool Scf::iterate(int attempt, double expected_error, double tolerance,
                  const std::function<void(int, double)>& on_iteration) {
  const double electrons = basis_.cell.electrons;
  // In a long cell, the Coulomb kernel magnifies the errors of the bands.
  const double length = basis_.cell.lattice().colwise().norm().maxCoeff();
  const double share = band_share / std::clamp(square(length / 14), 1.0, 5.0) / std::pow(10, attempt);
  double lowest = expected_error;
  double to_beat = std::numeric_limits<double>::infinity();
  for (int iteration = 0, idle = 0; iteration < bench_.method.most_iterations && idle < patience * (attempt + 1);
       ++iteration, ++idle) {
    const auto output = response(share * std::max(lowest, 3 * tolerance));
    error_ = std::numeric_limits<double>::infinity();
    if (!output) return false;
    const double density_error = mixer_.error_of(*output - density_);
    const double band_error = electrons_.band_error();
    error_ = density_error + band_error;
    on_iteration(++iterations_, error_);
    if (!std::isfinite(error_)) return false;
    if (error_ < tolerance && has_enough_bands_ && !quick_grid_) return true;
    if (error_ < to_beat) std::tie(to_beat, idle) = std::pair(error_ / 2, 0);
    lowest = std::min(lowest, error_);

    // A residual that is mostly the error of the bands would mislead the mixer.
    if (density_error > band_error) density_ = mixer_.next(density_, *output, mixing(attempt));
    if (quick_grid_ && (error_ < std::max(quick_grid_floor * electrons, 30 * tolerance) || idle > 3)) {
      quick_grid_.reset();
      mixer_.break_off();
    }
    const double floors = error_ / (single_precision_floor * electrons);
    if (floors < 30 ? idle > 1 || needs_full_precision(tolerance, basis_.cell) : floors < 1e3 && idle > 5)
      electrons_.use_full_precision();
  }
  return false;
}

std::string Scf::converge(const Field& start, double expected_error, double tolerance,
                          const std::function<void(int, double)>& on_iteration) {
  // Three quarters of the grid has under half of its points, and aliases too little to matter at first.
  const IntVec3 quick_size =
      bench_.band_engine.grid_from((1.5 * basis_.waves.bounds().second.cast<double>()).array().ceil().cast<int>() + 1);
  if (expected_error > quick_grid_floor * basis_.cell.electrons && quick_size.prod() < 0.8 * exact_grid_.size().prod())
    quick_grid_.emplace(basis_.waves, quick_size, operations_, bench_.team);
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const bool starts_over = attempt == 0 || !(error_ < expected_error);
    if (starts_over) density_ = start;
    symmetry_.symmetrise(density_);
    if (iterate(attempt, starts_over ? expected_error : error_, tolerance, on_iteration)) return {};
    mixer_.forget();
    quick_grid_.reset();
    if (attempt > 0) electrons_.use_full_precision();
  }
  return fmt::format(
      "the SCF did not converge in {} iterations, even with safer mixing: its error is {:.1e} eV, against a tolerance "
      "of {:.1e}{}",
      iterations_, error_ * units::hartree, tolerance * units::hartree,
      bench_.method.smearing.kind == Smearing::Kind::none ? "; if there is no gap, it needs a smearing" : "");
}

Derivatives Scf::finish(Precision precision) {
  Derivatives total(basis_);
  Field output = electrons_.finish(exact_grid_, precision, total);
  symmetry_.symmetrise(output);
  const Field potential = potential_of(output, &total);
  bench_.clock.timed(Work::forces, [&] {
    add_ewald_term(basis_, total);
    // What is left of the SCF's error acts on the density that moves with an atom (Chan, Bohnen and Ho).
    const Eigen::ArrayXcd left = (potential - potential_).rowwise().mean();
    for (int kind = 0; kind < total.by_structure_factor.cols(); ++kind)
      total.by_structure_factor.col(kind).array() +=
          basis_.values_of(basis_.cell.kinds[kind].species->valence_density) * left;
    total.take_in_structure_factors(basis_);
  });
  return total;
}

}  // namespace druse
