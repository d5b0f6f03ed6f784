#include "engines/dft/orbital_functional.hpp"

#include <numeric>

#include "base/memory.hpp"
#include "base/units.hpp"
#include "crystal/lattice.hpp"
#include "engines/dft/random_orbitals.hpp"

namespace druse {
namespace {

constexpr double blocks_in_memory = 9;
constexpr double starting_tolerance = 1e-3;  // for each electron
constexpr double level_tolerance = 2e-6;
constexpr int gap_attempts = 6;

const std::array only_identity = {Operation{}};

Method at_gamma(Method method) {
  if (method.k_mesh && method.k_mesh->prod() > 1)
    fail("Car-Parrinello works at Γ alone; drop kpoints, and use --repeat for a larger cell");
  method.smearing.kind = Smearing::Kind::none;
  return method;
}

std::vector<int> lowest_bands(int count) {
  std::vector<int> bands(count);
  std::iota(bands.begin(), bands.end(), 0);
  return bands;
}

}  // namespace

OrbitalFunctional::OrbitalFunctional(Method method, const Structure& structure, Team& team, const BandDevice& device)
    : method_(at_gamma(std::move(method))),
      team_(team),
      band_engine_(band_engine_on(device, team)),
      change_(reducing_change(structure.lattice)),
      cell_(structure, change_, method_),
      waves_(cell_.lattice(), Vec3::Zero(), method_.cutoff),
      basis_(cell_, method_.cutoff, team),
      grid_(basis_.waves, exact_grid_size(basis_, *band_engine_), only_identity, team),
      projectors_(nonlocal_projectors(cell_, waves_, team)) {
  if (method_.spins == 1 && std::abs(centred(cell_.electrons / 2)) > 1e-6)
    fail("Car-Parrinello needs full bands, which {:g} electrons do not give; use a larger cell, or set moments",
         cell_.electrons);
  const double moment = std::accumulate(cell_.moments.begin(), cell_.moments.end(), 0.0);
  if (std::abs(centred((cell_.electrons + moment) / 2)) > 1e-6) {
    fail(
        "Car-Parrinello keeps the total moment, and {:g} electrons cannot have one of {:g}; set the engine's moments "
        "so "
        "that they add up to the number of unpaired electrons",
        cell_.electrons, moment);
  }
  for (int spin = 0; spin < method_.spins; ++spin) {
    if (fixed_bands(cell_, method_, spin) == 0) continue;
    spins_.push_back(spin);
    bands_.push_back(fixed_bands(cell_, method_, spin));
  }
  if (4 * (std::ranges::max(bands_) + band_engine_->band_multiple()) > 2 * waves_.size())
    fail("{} plane waves are too few for {:g} electrons; raise ecut", 2 * waves_.size() - 1, cell_.electrons);
  const double needed = blocks_in_memory * sizeof(float) * 2 * waves_.size() * cell_.electrons / electrons_in_a_band();
  if (const double allowed = method_.memory.value_or(usable_memory()); needed > allowed)
    fail("this run needs about {:.3g} GB of memory, but has {:.3g} GB; use a lower ecut or a smaller cell",
         needed / 1e9, allowed / 1e9);
  terms_ = density_terms(basis_, method_, team);
  move_atoms(structure);
}

void OrbitalFunctional::move_atoms(const Structure& structure) {
  cell_ = Cell(structure, change_, method_);
  basis_.follow_atoms();
  for (std::size_t kind = 0; kind < projectors_.size(); ++kind)
    projectors_[kind].positions = cell_.kinds[kind].positions;
  if (space_) {
    space_->set_projectors(projectors_);
  } else {
    space_ = band_engine_->space(waves_, projectors_, Precision::single);
  }
}

void OrbitalFunctional::set_potentials(const Field& density, Derivatives* derivatives) {
  Field potential = Field::Zero(density.rows(), density.cols());
  for (const auto& term : terms_) term->add(density, grid_, potential, derivatives);
  potentials_.clear();
  for (const auto& column : potential.colwise()) potentials_.emplace_back(grid_.size(), grid_.values(column));
}

Orbitals OrbitalFunctional::starting_orbitals() {
  set_potentials(basis_.atomic_density(method_.spins), nullptr);
  const std::array gamma = {KMesh::Point{Vec3::Zero(), 1}};
  Electrons electrons(cell_, gamma, {}, {method_, *band_engine_, team_, clock_});
  if (!electrons.solve(potentials_, starting_tolerance * cell_.electrons)) fail("no starting orbitals were found");
  const auto points = electrons.take_points();
  Orbitals psi;
  for (std::size_t i = 0; i < spins_.size(); ++i)
    psi.push_back(space_->select(*space_->adopt(*points[0]->spins[spins_[i]].psi, lowest_bands(waves_.size())),
                                 lowest_bands(bands_[i])));
  return psi;
}

Orbitals OrbitalFunctional::apply(const Orbitals& psi, Evaluation* evaluation, Detail detail) {
  Field density = Field::Zero(basis_.size(), method_.spins);
  for (std::size_t i = 0; i < psi.size(); ++i) {
    DensitySum sum(grid_.size(), highest_density * cell_.volume);
    space_->add_density(*psi[i], std::vector(bands_[i], electrons_in_a_band()), sum);
    density.col(spins_[i]) = grid_.coefficients(sum.values()) / cell_.volume;
  }
  Derivatives total(basis_);
  total.wants_virial = detail != Detail::forces;
  set_potentials(density, evaluation != nullptr ? &total : nullptr);

  Orbitals h_psi;
  for (std::size_t i = 0; i < psi.size(); ++i) {
    const BlockPtr projections = space_->project(*psi[i]);
    h_psi.push_back(space_->apply_potential(potentials_[spins_[i]], *psi[i]));
    space_->add_projectors(*space_->times_strengths(*projections), *h_psi.back());
    if (evaluation == nullptr) continue;
    const std::vector electrons(bands_[i], electrons_in_a_band());
    const OccupiedOrbitals occupied{waves_, *space_, *psi[i], electrons};
    if (total.wants_virial) add_kinetic_term(occupied, total);
    add_nonlocal_term(cell_, occupied, *projections, team_, total);
  }
  if (evaluation == nullptr) return h_psi;
  add_ewald_term(basis_, total);
  total.take_in_structure_factors(basis_);
  *evaluation = total.as_evaluation(cell_);
  return h_psi;
}

double OrbitalFunctional::gap(const Orbitals& psi) {
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < psi.size(); ++i) {
    const int filled = bands_[i];
    const int empty = band_engine_->band_multiple();
    Random random(filled);
    const BlockPtr extra = space_->upload(random_orbitals(waves_, empty, filled + empty, random));
    const BandMatrix places = BandMatrix::Identity(filled + empty, filled + empty);
    Bands bands;
    bands.count = filled + empty;
    bands.psi = space_->rotate(
        std::array{Product{psi[i].get(), places.topRows(filled)}, Product{extra.get(), places.bottomRows(empty)}});
    Eigen::VectorXd tolerances = Eigen::VectorXd::Constant(bands.count, starting_tolerance);
    tolerances.segment(filled - 1, 3).setConstant(level_tolerance);
    const Hamiltonian hamiltonian{*space_, potentials_[spins_[i]], true, Precision::single, empty, 1, clock_};
    double gap = least;
    for (int attempt = 0; attempt < gap_attempts; ++attempt) {
      if (!improve_bands(hamiltonian, tolerances, bands)) fail("the empty levels could not be found");
      const double before = std::exchange(gap, bands.energies[filled] - bands.energies[filled - 1]);
      if (std::abs(gap - before) < 0.02 * gap) break;
    }
    least = std::min(least, gap);
  }
  return least;
}

}  // namespace druse
