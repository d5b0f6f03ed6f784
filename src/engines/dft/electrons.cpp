#include "engines/dft/electrons.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/simd.hpp"
#include "engines/dft/random_orbitals.hpp"

namespace druse {
namespace {

constexpr double empty_band = 1e-4;       // occupation
constexpr double most_kept_bytes = 32e6;  // of projector tables, which can be made again at each use
constexpr double guess_noise = 0.005;
constexpr double empty_band_tolerance = 5e-4;

std::vector<double> electrons_in(const Bands& bands) {
  std::vector<double> electrons(bands.psi->bands());
  for (int band = 0; band < std::ssize(electrons); ++band) {
    if (std::abs(bands.occupations[band]) > 1e-11) electrons[band] = bands.weight * bands.occupations[band];
  }
  return electrons;
}

std::vector<int> same_rows(const PlaneWaves& waves) {
  std::vector<int> rows(waves.size());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

/// How many independent orbitals there are.
int dimension_of(const PlaneWaves& waves) {
  return waves.is_real ? 2 * waves.size() - (waves.starts_at_origin() ? 1 : 0) : waves.size();
}

BandMatrix whole_basis(const PlaneWaves& waves) {
  BandMatrix basis = BandMatrix::Identity(waves.size(), dimension_of(waves));
  for (int column = waves.size(); column < basis.cols(); ++column)
    basis(column - basis.cols() + waves.size(), column) = Complex(0, 1);
  return basis;
}

}  // namespace

int fixed_bands(const Cell& cell, const Method& method, int spin) {
  const double moment = std::accumulate(cell.moments.begin(), cell.moments.end(), 0.0);
  const double own = (cell.electrons + (spin == 0 ? moment : -moment)) / 2;
  if (std::abs(centred(own)) < 1e-6) return static_cast<int>(std::lround(own));
  if (method.spins == 1) fail("{:g} electrons do not fill whole bands; use a smearing", cell.electrons);
  fail(
      "without smearing the total moment is fixed, but {:g} electrons cannot have a moment of {:g}; change moments, or "
      "use a smearing",
      cell.electrons, moment);
}

int bands_to_start_with(const Cell& cell, const Method& method, int spin) {
  if (method.smearing.kind == Smearing::Kind::none) return std::max(1, fixed_bands(cell, method, spin));
  const double moment = std::accumulate(cell.moments.begin(), cell.moments.end(), 0.0);
  const double own = (cell.electrons + (spin == 0 ? moment : -moment) / 2) / 2;
  return static_cast<int>(std::ceil(1.1 * own)) + 2;
}

Electrons::Electrons(const Cell& cell, std::span<const KMesh::Point> mesh,
                     std::span<const std::unique_ptr<KPoint>> earlier, const Workbench& bench)
    : cell_(cell),
      bench_(bench),
      precision_(bench.band_engine.supports(Precision::single) ? Precision::single : Precision::full),
      points_(mesh.size()) {
  const Method& method = bench.method;
  const auto key_of = [](const Vec3& k) { return std::tuple(k.x(), k.y(), k.z()); };
  std::map<std::tuple<double, double, double>, KPoint*> earlier_by_k;
  for (const auto& point : earlier) earlier_by_k[key_of(point->waves.k)] = point.get();

  bench.team.for_each(static_cast<int>(mesh.size()), [&](int i) {
    points_[i] =
        std::make_unique<KPoint>(KPoint{{cell.lattice(), mesh[i].k, method.cutoff}, std::vector<Bands>(method.spins)});
    KPoint& point = *points_[i];
    const auto before = earlier_by_k.find(key_of(mesh[i].k));
    for (int spin = 0; spin < method.spins; ++spin) {
      Bands& bands = point.spins[spin];
      if (before != earlier_by_k.end() && dimension_of(point.waves) >= 2 * before->second->spins[spin].count) {
        bands = std::move(before->second->spins[spin]);
        bands.projections.reset();
        bands.psi = bench.band_engine.space(point.waves, {}, precision_)
                        ->adopt(*bands.psi, point.waves.places_in(before->second->waves));
      } else {
        bands.count = padded(bands_to_start_with(cell, method, spin), bench.band_engine.band_multiple());
        bands.count = std::min(bands.count, dimension_of(point.waves));
        if (bands.count == dimension_of(point.waves) && bands.count < cell.electrons)
          fail("{} plane waves are too few for {:g} electrons; raise ecut", bands.count, cell.electrons);
      }
      bands.weight = mesh[i].weight * 2 / method.spins;
    }
  });
  double bytes_for_a_wave = 4 + 8.0 * cell.atoms();
  for (const Cell::Kind& kind : cell.kinds) bytes_for_a_wave += 4 * kind.species->projectors.size();
  keeps_spaces_ = std::ssize(mesh) <= bench.team.size() ||
                  bytes_for_a_wave * points_.back()->waves.size() * static_cast<double>(mesh.size()) < most_kept_bytes;
}

void Electrons::for_each_point(const std::function<void(KPoint&)>& work) const {
  // From the last, so that the real points, which are cheaper and come early in a mesh, fill the gaps at the end.
  const int count = static_cast<int>(points_.size());
  bench_.team.for_each(count, [&](int i) { work(*points_[count - 1 - i]); });
}

std::shared_ptr<const BandSpace> Electrons::space_of(KPoint& point) const {
  if (point.space) return point.space;
  const std::shared_ptr<const BandSpace> space = bench_.clock.timed(Work::projectors, [&] {
    return bench_.band_engine.space(point.waves, nonlocal_projectors(cell_, point.waves, bench_.team), precision_);
  });
  if (keeps_spaces_) point.space = space;
  return space;
}

void Electrons::use_full_precision() {
  if (!bench_.band_engine.supports(Precision::full) || std::exchange(precision_, Precision::full) == Precision::full)
    return;
  for_each_point([&](KPoint& point) {
    point.space.reset();
    const auto space = bench_.band_engine.space(point.waves, {}, precision_);
    for (Bands& bands : point.spins) {
      bands.projections.reset();
      if (bands.psi) bands.psi = space->adopt(*bands.psi, same_rows(point.waves));
    }
  });
}

/// The orbitals so far, or else those of the free atoms, with random ones to make up the count. Some noise lets in
/// states of any symmetry, which the solver could not reach otherwise.
BlockPtr Electrons::guess(const KPoint& point, const BandSpace& space, const Bands& bands, int spare) const {
  const bool is_real = point.waves.is_real;
  int known = bands.psi ? bands.psi->bands() : 0;
  std::vector<ProjectorSet> atomic;
  for (const Cell::Kind& kind : std::span(cell_.kinds).first(bands.psi ? 0 : cell_.kinds.size())) {
    atomic.push_back(kind.species->orbitals.on(point.waves, cell_.volume, kind.positions, bench_.team));
    known += kind.species->orbitals.size() * static_cast<int>(kind.positions.size());
  }
  const int multiple = bench_.band_engine.band_multiple();
  const int total = padded(std::max(known, bands.count) + spare, multiple);
  const int fresh = std::max(total - known, multiple);
  if (dimension_of(point.waves) < 2 * total) return space.upload(whole_basis(point.waves));

  Random random(point.waves.size() + bands.count);
  const BlockPtr noise = space.upload(random_orbitals(point.waves, fresh, total, random));
  std::vector<Product> products;
  products.push_back(
      {noise.get(), (bands.psi ? 0 : guess_noise) * random_matrix(fresh, total, is_real, random) / std::sqrt(fresh)});
  products[0].matrix.topRightCorner(total - known, total - known).setIdentity();
  if (bands.psi) products.push_back({bands.psi.get(), BandMatrix::Identity(known, total)});
  BlockPtr orbitals = space.rotate(products);
  if (bands.psi) return orbitals;
  const auto atoms = bench_.band_engine.space(point.waves, atomic, precision_);
  atoms->add_projectors(*atoms->upload(BandMatrix::Identity(known, total)), *orbitals);
  return orbitals;
}

/// A band matters as much as it is occupied, but an empty one must be known well enough to be sure that it is.
Eigen::VectorXd Electrons::tolerances_of(const Bands& bands, double each) const {
  const double loosest = std::max(empty_band_tolerance, 30 * each);
  const double tightest = precision_ == Precision::single ? single_precision_floor : 1e-22;
  Eigen::VectorXd tolerances = Eigen::VectorXd::Constant(bands.count, std::max(each, empty_band_tolerance));
  for (int band = 0; band < bands.occupations.size(); ++band)
    tolerances[band] = std::clamp(each / (std::abs(bands.occupations[band]) + 1e-30), tightest, loosest);
  return tolerances;
}

bool Electrons::solve(std::span<const LocalPotential> potentials, double tolerance) {
  std::atomic<bool> holds = true;
  for_each_point([&](KPoint& point) {
    const auto space = space_of(point);
    for (int spin = 0; spin < std::ssize(point.spins); ++spin) {
      Bands& bands = point.spins[spin];
      const Hamiltonian hamiltonian{*space,
                                    potentials[spin],
                                    point.waves.is_real,
                                    precision_,
                                    bench_.band_engine.band_multiple(),
                                    std::min(bench_.team.size(), static_cast<int>(points_.size())),
                                    bench_.clock};
      const Eigen::VectorXd tolerances = tolerances_of(bands, tolerance / cell_.electrons);
      const auto solves_with = [&](int spare) {
        if (!bands.psi || bands.psi->bands() < bands.count) {
          bands.psi = bench_.clock.timed(Work::projectors, [&] { return guess(point, *space, bands, spare); });
          bands.projections.reset();
        }
        if (improve_bands(hamiltonian, tolerances, bands)) return true;
        bands.psi.reset();
        return false;
      };
      // Under pressure, the atoms' orbitals may span too little.
      if (!solves_with(0) && !solves_with(bands.count / 2 + 1)) holds = false;
    }
  });
  return holds;
}

bool Electrons::occupy() {
  const Method& method = bench_.method;
  const bool is_fixed = method.smearing.kind == Smearing::Kind::none;
  std::vector<Levels*> levels;
  for (const auto& point : points_) {
    for (int spin = 0; spin < method.spins; ++spin) {
      Bands& bands = point->spins[spin];
      levels.push_back(&bands);
      bands.occupations.setZero(bands.count);
      if (is_fixed) bands.occupations.head(fixed_bands(cell_, method, spin)).setOnes();
    }
  }
  if (is_fixed) {
    filling_.is_gapped = true;
    return true;
  }
  filling_ = fill_levels(levels, cell_.electrons, method.smearing, filling_.is_gapped);
  bool has_enough = true;
  for (const auto& point : points_) {
    for (Bands& bands : point->spins) {
      const double height = (bands.energies[bands.count - 1] - filling_.fermi_level) / method.smearing.width;
      if (height > 2 && std::abs(bands.occupations[bands.count - 1]) < empty_band) continue;
      if (bands.count == dimension_of(point->waves)) continue;
      bands.count = std::min(bands.count + padded(bands.count / 16 + 1, bench_.band_engine.band_multiple()),
                             dimension_of(point->waves));
      has_enough = false;
    }
  }
  return has_enough;
}

double Electrons::band_error() const {
  double error = 0;
  for (const auto& point : points_) {
    for (const Bands& bands : point->spins) error += bands.weight * bands.occupations.cwiseAbs().dot(bands.errors);
  }
  return error;
}

double Electrons::gap() const { return filling_.is_gapped ? gap_between_edges() : 0; }

double Electrons::band_gap() const {
  double electrons = 0;
  for (const auto& point : points_) {
    for (std::size_t spin = 0; spin < point->spins.size(); ++spin) {
      const auto filled = [&](const KPoint& own) { return (own.spins[spin].occupations.array() > 0.5).count(); };
      if (filled(*point) != filled(*points_[0])) return 0;
      electrons += point->spins[spin].weight * static_cast<double>(filled(*point));
    }
  }
  return std::abs(electrons - cell_.electrons) < 1e-6 ? std::max(0.0, gap_between_edges()) : 0;
}

double Electrons::gap_between_edges() const {
  double lowest_empty = std::numeric_limits<double>::infinity();
  double highest_full = -lowest_empty;
  for (const auto& point : points_) {
    for (const Bands& bands : point->spins) {
      const auto filled = (bands.occupations.array() > 0.5).count();
      if (filled > 0) highest_full = std::max(highest_full, bands.energies[filled - 1]);
      if (filled < bands.energies.size()) lowest_empty = std::min(lowest_empty, bands.energies[filled]);
    }
  }
  return lowest_empty - highest_full;
}

int Electrons::most_bands() const {
  int most = 0;
  for (const auto& point : points_)
    most = std::max(most, std::ranges::max(point->spins | std::views::transform(&Bands::count)));
  return most;
}

Field Electrons::sum_of_densities(
    const FourierGrid& grid,
    const std::function<void(KPoint&, std::span<const std::unique_ptr<DensitySum>>)>& add) const {
  std::vector<std::unique_ptr<DensitySum>> sums(bench_.method.spins);
  for (auto& sum : sums) sum = std::make_unique<DensitySum>(grid.size(), highest_density * cell_.volume);
  for_each_point([&](KPoint& point) { add(point, sums); });
  std::vector<Eigen::VectorXcd> columns(sums.size());
  bench_.team.for_each(bench_.method.spins, [&](int spin) { columns[spin] = grid.coefficients(sums[spin]->values()); });
  Field density(columns[0].size(), bench_.method.spins);
  for (int spin = 0; spin < density.cols(); ++spin) density.col(spin) = columns[spin] / cell_.volume;
  return density;
}

Field Electrons::density(const FourierGrid& grid) const {
  return sum_of_densities(grid, [&](KPoint& point, std::span<const std::unique_ptr<DensitySum>> sums) {
    bench_.clock.timed(Work::transforms, [&] {
      const auto space = point.space ? point.space : bench_.band_engine.space(point.waves, {}, precision_);
      for (std::size_t spin = 0; spin < sums.size(); ++spin)
        space->add_density(*point.spins[spin].psi, electrons_in(point.spins[spin]), *sums[spin]);
    });
  });
}

Field Electrons::finish(const FourierGrid& grid, Precision precision, Derivatives& derivatives) {
  std::map<const KPoint*, Derivatives> parts;
  for (const auto& point : points_) parts.emplace(point.get(), cell_);
  Field density = sum_of_densities(grid, [&](KPoint& point, std::span<const std::unique_ptr<DensitySum>> sums) {
    bench_.clock.timed(Work::forces, [&] {
      std::shared_ptr<const BandSpace> space = std::exchange(point.space, nullptr);
      if (!space || precision != precision_) {
        space.reset();
        space = bench_.band_engine.space(point.waves, nonlocal_projectors(cell_, point.waves, bench_.team), precision);
      }
      for (std::size_t spin = 0; spin < sums.size(); ++spin) {
        std::vector<double> electrons = electrons_in(point.spins[spin]);
        while (!electrons.empty() && electrons.back() == 0) electrons.pop_back();
        if (electrons.empty()) continue;
        std::vector<int> occupied(electrons.size());
        std::iota(occupied.begin(), occupied.end(), 0);
        BlockPtr psi = space->select(*space->adopt(*point.spins[spin].psi, same_rows(point.waves)), occupied);
        // S^(-1/2), to first order in the rounding errors that S - 1 holds.
        const BandMatrix overlap = space->overlap(*psi, *psi, true);
        psi = space->rotate(
            std::array{Product{psi.get(), (3 * BandMatrix::Identity(psi->bands(), psi->bands()) - overlap) / 2}});
        space->add_density(*psi, electrons, *sums[spin]);
        const OccupiedOrbitals orbitals{point.waves, *space, *psi, electrons};
        add_kinetic_term(orbitals, parts.at(&point));
        add_nonlocal_term(cell_, orbitals, *space->project(*psi), bench_.team, parts.at(&point));
      }
    });
  });
  for (const auto& point : points_) {
    const Derivatives& part = parts.at(point.get());
    derivatives.energy += part.energy;
    derivatives.virial += part.virial;
    for (int atom = 0; atom < cell_.atoms(); ++atom) derivatives.gradient[atom] += part.gradient[atom];
  }
  derivatives.energy += filling_.entropy_term;
  return density;
}

}  // namespace druse
