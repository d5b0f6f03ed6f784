#include "engines/dft/dft_engine.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "base/units.hpp"
#include "crystal/lattice.hpp"
#include "crystal/neighbours.hpp"
#include "engines/dft/core_overlap.hpp"
#include "engines/dft/memory_estimate.hpp"

namespace druse {
namespace {

constexpr int most_dft_atoms = 10'000;
constexpr double most_grid_points = 1e9;
constexpr double least_distance = 0.2;  // Å
constexpr double least_moment = 0.01;   // Bohr magnetons an atom, in any Fourier component
constexpr double farthest_reuse = 1;    // Å, that an atom may have moved

// Errors of the density: for each electron, for each electron and Å^2, and for each atom.
constexpr double error_of_free_atoms = 0.05;
constexpr double error_of_a_move = 0.006;
constexpr double trial_tolerance = 1e-4;
constexpr double reach_of_single_precision = 30 * single_precision_floor;

/// A gap is trusted if bands as steep as graphene's could not close it between the points of the mesh.
constexpr double band_velocity = 0.42;
constexpr double cheap_work = 2.5e5;  // about half a second
constexpr double force_unit = units::hartree / units::bohr;

double grid_cost(const Mat3& lattice) { return lattice.colwise().norm().prod(); }

/// Of one k-point: the plane waves times the bands.
double work_at_point(const Method& method, double volume, double electrons) {
  return volume * std::pow(2 * method.cutoff, 1.5) / (6 * square(std::numbers::pi)) * (4 + 0.6 * electrons);
}

/// How far the atoms have moved against their neighbours, in Å, at most.
double distance_between(const Structure& before, const Structure& now) {
  if (before.elements != now.elements) return std::numeric_limits<double>::infinity();
  double farthest = 0;
  for (int atom = 0; atom < now.size(); ++atom)
    farthest = std::max(farthest, (now.lattice * centred(now.fractional[atom] - before.fractional[atom])).norm());
  return farthest + (now.lattice * before.lattice.inverse() - Mat3::Identity()).norm() * now.mean_spacing();
}

bool has_overlapping_atoms(const Structure& structure) {
  NeighbourList pairs(NeighbourList::Listing::each_pair_once, 0);
  pairs.update(structure, least_distance, nullptr);
  bool overlaps = false;
  pairs.for_each_pair([&](int /*i*/, int /*j*/, const Vec3& vector, double /*weight*/) {
    overlaps = overlaps || vector.norm() < least_distance;
  });
  return overlaps;
}

void convert_derivatives(const Cell& cell, const std::vector<Operation>& operations, Derivatives derivatives,
                         Evaluation& result) {
  const Symmetry symmetry(cell.structure, operations, 1e-3);
  symmetry.symmetrise(cell.lattice(), derivatives.gradient);
  Evaluation own = derivatives.as_evaluation(cell);
  result.energy = own.energy;
  result.forces = std::move(own.forces);
  result.stress = symmetry.symmetrised(cell.lattice(), own.stress);
}

}  // namespace

void DftEngine::attach(const Host& host) {
  if (host.device != host_.device) reset();
  host_ = host;
  team_.reset();
}

Team& DftEngine::team() {
  if (!team_) team_ = std::make_unique<Team>(host_.threads);
  return *team_;
}

void DftEngine::reset() {
  last_.reset();
  history_.clear();
}

Document DftEngine::saved_state() { return history_.stored(*band_engine()); }

void DftEngine::restore_state(const Document& state, const Structure& structure) {
  history_.restore(state, structure, *method_, *band_engine());
}

void DftEngine::check(const Composition& composition) const {
  if (composition.atoms() > most_dft_atoms)
    fail("{} atoms are over the limit of {} for DFT", composition.atoms(), most_dft_atoms);
}

std::vector<Element> DftEngine::magnetic_elements() const {
  std::vector<Element> elements;
  for (const Species& species : method_->species) {
    if (method_->spins == 2 && method_->moments_by_element.at(species.element) != 0)
      elements.push_back(species.element);
  }
  return elements;
}

double DftEngine::nominal_seconds(const Composition& cell, double volume_per_atom) const {
  using std::numbers::pi;
  const double volume = cell.atoms() * volume_per_atom / std::pow(units::bohr, 3);
  double electrons = 0;
  for (const Species& species : method_->species)
    electrons += cell.counts.contains(species.element) ? species.valence * cell.counts.at(species.element) : 0;
  const double spacing = std::sqrt(method_->k_spacing * method_->gapped_k_spacing);
  const std::optional<IntVec3> given = method_->k_mesh;
  const double mesh = given ? given->cast<double>().prod() : std::pow(2 * pi / spacing / std::cbrt(volume) + 0.5, 3);
  return 2e-6 * method_->spins * (mesh / 2 + 1) * work_at_point(*method_, volume, electrons) * (1 + electrons / 250);
}

Solution DftEngine::start_for(const Structure& structure, bool is_next_step) {
  const Mat3 reducing = reducing_change(structure.lattice);
  const auto serves = [&](const Mat3& change, double slack) {
    return grid_cost(structure.lattice * change) < slack * grid_cost(structure.lattice * reducing);
  };
  std::optional<Solution> last = std::exchange(last_, std::nullopt);
  if (is_next_step && history_.newest() != nullptr) last = history_.extrapolated(*band_engine());
  if (last && distance_between(last->structure, structure) < farthest_reuse && serves(last->change, 1.4))
    return std::move(*last);
  history_.clear();
  return {.change = serves(Mat3::Identity(), 1.05) ? Mat3::Identity() : reducing};
}

KMesh DftEngine::mesh_for(const Cell& cell, std::span<const Operation> operations, Solution& solution) const {
  if (const std::optional<IntVec3> given = method_->k_mesh) return {*given, rounded(solution.change)};
  KMesh mesh = KMesh::with_spacing(
      cell.lattice(), solution.needs_dense_mesh ? method_->k_spacing : method_->gapped_k_spacing, operations);
  if (method_->refines_cheap_meshes) {
    const double work =
        static_cast<double>(mesh.reduced_by(operations).size()) * work_at_point(*method_, cell.volume, cell.electrons);
    mesh = KMesh::with_spacing(cell.lattice(), method_->k_spacing * std::clamp(std::cbrt(work / cheap_work), 0.5, 1.0),
                               operations);
  }
  // A relaxation that hovers between two meshes stays with the finer.
  auto& used = solution.meshes;
  if (std::ranges::count(used, mesh.divisions) > 0 && mesh.divisions.prod() <= used.back().prod())
    mesh.divisions = used.back();
  if (used.empty() || used.back() != mesh.divisions) used.push_back(mesh.divisions);
  return mesh;
}

void DftEngine::refuse_if_too_large(const Cell& cell, std::span<const KMesh::Point> mesh) const {
  const double needed = estimated_memory(cell, *method_, mesh, host_.threads);
  const double allowed = method_->memory.value_or(usable_memory() / host_.engines);
  if (needed > allowed) {
    fail(
        "this calculation needs about {:.3g} GB of memory, but {:.3g} GB is {}; use a lower accuracy or ecut, fewer "
        "k-points or threads, or a smaller cell",
        needed / 1e9, allowed / 1e9, method_->memory ? "allowed" : "free for it");
  }
  if (grid_cost(cell.lattice()) * std::pow(std::sqrt(8 * method_->cutoff) / std::numbers::pi, 3) > most_grid_points)
    fail("the cell needs a grid of over {:g} points; use a lower ecut or a smaller cell", most_grid_points);
}

const Evaluation& DftEngine::evaluate(const Structure& structure, const Request& request) {
  if (!structure.is_finite() || !(structure.volume() > 0)) fail("the structure is not a valid crystal");
  check(structure.composition());
  result_ = {.forces = std::vector<Vec3>(structure.size(), Vec3::Zero())};
  if (has_overlapping_atoms(structure)) {
    result_.breakdown = "two atoms are nearer than 0.2 Å";
    return result_;
  }
  // An error e in the density costs about sqrt(e) in a force.
  const double tolerance =
      std::max(method_->tolerance_for(structure.size()), square(request.force_tolerance / force_unit));
  result_.is_rough = tolerance > method_->tolerance_for(structure.size());
  // On its way, a relaxation may pass through more overlap than it may end in.
  const CoreOverlap cores = largest_core_overlap(structure, method_->core_radii);
  if (cores.overlap > (result_.is_rough ? 1.5 : 1) * most_core_overlap) {
    result_.breakdown = failure_ = fmt::format(
        "the core of {} overlaps its neighbours' too far for the {}; such a density needs harder ones, from UPF files",
        cores.element.symbol(), method_->potentials);
    return result_;
  }
  if (!std::ranges::equal(reversed_spins_, request.reversed_spins)) reset();
  reversed_spins_.assign(request.reversed_spins.begin(), request.reversed_spins.end());
  Solution solution = start_for(structure, request.is_next_step);
  WorkClock clock;
  // Whether the sparse mesh will do is first seen from a short SCF on it.
  if (!solution.density_waves && method_->k_spacing < method_->gapped_k_spacing)
    solve(structure, trial_tolerance * structure.size(), false, solution, clock);
  for (bool is_done = false; !is_done;) {
    const bool was_dense = solution.needs_dense_mesh;
    result_.breakdown = failure_ = solve(structure, tolerance, true, solution, clock);
    if (!failure_.empty()) return result_;
    is_done = was_dense || !solution.needs_dense_mesh;
  }
  // The grid pulls a little on the crystal as a whole. Dynamics takes that out by the masses, which does no work.
  const Vec3 pull = std::accumulate(result_.forces.begin(), result_.forces.end(), Vec3(0, 0, 0)) / structure.size();
  for (Vec3& force : result_.forces) force -= request.is_next_step ? Vec3::Zero() : pull;
  for (std::size_t work = 0; work < WorkClock::names.size(); ++work)
    result_.details["dft"]["seconds"][WorkClock::names[work]] = clock.seconds(work);
  if (Document accounts = accounts_of(host_.device); !accounts.is_null()) result_.details["fpga"] = std::move(accounts);
  if (request.is_next_step) {
    history_.add(std::move(solution), *band_engine());
  } else {
    history_.clear();
    last_ = std::move(solution);
  }
  return result_;
}

std::string DftEngine::solve(const Structure& structure, double tolerance, bool is_finished, Solution& solution,
                             WorkClock& clock) {
  const Method& method = *method_;
  const Cell cell(structure, solution.change, method, reversed_spins_);
  std::vector<Operation> operations = cell.find_operations();
  const KMesh mesh = mesh_for(cell, operations, solution);
  if (!method.uses_symmetry) operations = {Operation{}};
  std::erase_if(operations, [&](const Operation& operation) { return !mesh.is_kept_by(operation); });
  const auto k_points = mesh.reduced_by(operations);
  refuse_if_too_large(cell, k_points);

  const DensityBasis basis(cell, method.cutoff, team());
  const Field free_atoms = basis.atomic_density(method.spins);
  Field density = free_atoms;
  double expected_error = error_of_free_atoms * cell.electrons;
  if (solution.density_waves) {
    const auto places = basis.waves.places_in(*solution.density_waves);
    for (int wave = 0; wave < basis.size(); ++wave) {
      if (places[wave] >= 0) density.row(wave) += solution.bonding.row(places[wave]) / cell.volume;
    }
    expected_error =
        solution.error + error_of_a_move * cell.electrons * square(distance_between(solution.structure, structure));
    if (solution.points.size() != k_points.size()) expected_error += trial_tolerance * cell.atoms();
  }

  const auto bands = band_engine();
  const bool has_double = bands->supports(Precision::full);
  if (!has_double) tolerance = std::max(tolerance, reach_of_single_precision * cell.electrons);
  const Workbench bench{method, *bands, *team_, clock};
  Electrons electrons(cell, k_points, std::exchange(solution.points, {}), bench);
  Scf scf(basis, operations, electrons, bench);
  std::string failure = scf.converge(density, expected_error, tolerance, [&](int iteration, double error) {
    if (!host_.report) return;
    host_.report(fmt::format("SCF iteration {}: error {:.1e} eV, to reach {:.1e}", iteration, error * units::hartree,
                             tolerance * units::hartree));
  });
  if (!failure.empty()) return failure;

  if (is_finished) {
    convert_derivatives(cell, operations,
                        scf.finish(result_.is_rough || !has_double ? electrons.precision() : Precision::full), result_);
    if (electrons.gap() < -1e-3 && host_.report && !result_.is_rough)
      host_.report(
          fmt::format("Warning: full and empty bands overlap by {:.2f} eV, so this is a metal, and needs a smearing.\n",
                      -electrons.gap() * units::hartree));
    if (const double gap = electrons.band_gap(); std::isfinite(gap))
      result_.details["band_gap_ev"] = gap * units::hartree;
    if (method.spins == 2) {
      const Eigen::ArrayXcd moment = cell.volume * (scf.density().col(0) - scf.density().col(1));
      result_.details["magnetization_bohr"] = moment[0].real();
      result_.is_magnetic = moment.abs().maxCoeff() > least_moment * cell.atoms();
    }
    const auto listed = [](const IntVec3& v) { return Document{v.x(), v.y(), v.z()}; };
    result_.details["dft"] = {{"xc", name_of(method.functional)},
                              {"pseudo", method.potentials},
                              {"ecut_ev", method.cutoff * units::hartree},
                              {"kpoints", listed(mesh.divisions)},
                              {"irreducible_kpoints", k_points.size()},
                              {"operations", operations.size()},
                              {"grid", listed(scf.grid_size())},
                              {"electrons", cell.electrons},
                              {"bands", electrons.most_bands()},
                              {"iterations", scf.iterations()},
                              {"error_ev", scf.error() * units::hartree},
                              {"estimated_memory_gb", estimated_memory(cell, method, k_points, host_.threads) / 1e9}};
  }
  const double least_gap = (solution.needs_dense_mesh ? 1.3 : 1) * band_velocity * method.gapped_k_spacing;
  solution = {structure,
              solution.change,
              solution.meshes,
              basis.waves,
              (scf.density() - free_atoms) * cell.volume,
              {},
              scf.error(),
              method.k_spacing < method.gapped_k_spacing && electrons.gap() < least_gap};
  solution.points = electrons.take_points();
  return {};
}

}  // namespace druse
