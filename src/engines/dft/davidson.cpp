#include "engines/dft/davidson.hpp"

#include <algorithm>
#include <numeric>

#include "base/simd.hpp"
#include "waves/dense_algebra.hpp"

namespace druse {
namespace {

/// What a step is taken to leave of a band's error.
constexpr double error_left_by_a_step = 0.1;
constexpr int most_davidson_steps = 12;

/// Residuals understate the error of a band near the top of the block. A fall in its energy of more than this tells.
constexpr double telling_fall = 1e-4;

/// The span of some blocks of orbitals, with H and the overlap on it.
///
/// The projectors' part of H is never applied to a block. It enters through the projections, which are carried along,
/// and is expanded only for residuals. An overlap operator would enter in the same two places.
class Subspace {
 public:
  explicit Subspace(const Hamiltonian& hamiltonian) : h_(hamiltonian), space_(hamiltonian.space) {}

  [[nodiscard]] int size() const { return static_cast<int>(overlap_.rows()); }
  [[nodiscard]] const BandMatrix& hamiltonian() const { return hamiltonian_; }

  void add(BlockPtr psi, BlockPtr projections) {
    Part added{std::move(psi), nullptr, std::move(projections)};
    added.local = h_.clock.timed(Work::transforms, [&] { return space_.apply_potential(h_.potential, *added.psi); });
    if (!added.projections)
      added.projections = h_.clock.timed(Work::projectors, [&] { return space_.project(*added.psi); });
    parts_.push_back(std::move(added));
    h_.clock.timed(Work::products, [&] { extend_matrices(); });
  }

  [[nodiscard]] Eigenpairs solve(int count, Precision precision) const {
    const double least_overlap = h_.precision == Precision::single ? 1e-3 : 1e-10;
    return h_.clock.timed(Work::eigenproblems, [&] {
      return lowest_eigenpairs(hamiltonian_, overlap_, count, least_overlap, h_.is_real, precision);
    });
  }

  /// H x - x energies, for x with these coefficients; if there are none, for the first block itself.
  [[nodiscard]] BlockPtr residuals(const BandMatrix& vectors, const BandMatrix& vectors_times_energies) const {
    auto products = products_of(&Part::local, vectors);
    for (Product& product : products_of(&Part::psi, -vectors_times_energies)) products.push_back(std::move(product));
    BlockPtr result = h_.clock.timed(Work::products, [&] { return space_.rotate(products); });
    const BlockPtr amplitudes = space_.times_strengths(*combined(&Part::projections, vectors));
    h_.clock.timed(Work::projectors, [&] { space_.add_projectors(*amplitudes, *result); });
    return result;
  }

  /// Keeps only the eigenvectors.
  void collapse(Eigenpairs& pairs) {
    Part kept;
    for (const auto member : {&Part::psi, &Part::local, &Part::projections}) {
      kept.*member = combined(member, pairs.vectors);
      for (Part& part : parts_) (part.*member).reset();
    }
    parts_.clear();
    parts_.push_back(std::move(kept));
    overlap_ = pairs.vectors = BandMatrix::Identity(pairs.values.size(), pairs.values.size());
    hamiltonian_ = pairs.values.cast<Complex>().asDiagonal();
  }

  void hand_over(const Eigenpairs& pairs, Bands& bands) {
    for (Part& part : parts_) part.local.reset();
    bands.psi = combined(&Part::psi, pairs.vectors);
    bands.projections = combined(&Part::projections, pairs.vectors);
    bands.energies = pairs.values;
  }

  [[nodiscard]] BlockPtr orbitals(const BandMatrix& vectors) const { return combined(&Part::psi, vectors); }

 private:
  struct Part {
    BlockPtr psi, local, projections;  ///< `local` is (q^2 / 2 + V) psi
  };

  void extend_matrices() {
    const Part& added = parts_.back();
    const int before = size();
    const int count = added.psi->bands();
    hamiltonian_.conservativeResize(before + count, before + count);
    overlap_.conservativeResize(before + count, before + count);
    const BlockPtr amplitudes = space_.times_strengths(*added.projections);
    for (int first = 0; const Part& part : parts_) {
      const bool is_own = &part == &added;
      const int rows = part.psi->bands();
      hamiltonian_.block(first, before, rows, count) =
          space_.overlap(*part.psi, *added.local, is_own) + space_.overlap(*part.projections, *amplitudes, is_own);
      overlap_.block(first, before, rows, count) = space_.overlap(*part.psi, *added.psi, is_own);
      first += rows;
    }
    for (BandMatrix* matrix : {&hamiltonian_, &overlap_})
      matrix->bottomLeftCorner(count, before) = matrix->topRightCorner(before, count).adjoint();
  }

  [[nodiscard]] std::vector<Product> products_of(BlockPtr Part::* member, const BandMatrix& vectors) const {
    std::vector<Product> products;
    for (int first = 0; const Part& part : parts_) {
      const int rows = (part.*member)->bands();
      products.push_back({(part.*member).get(), vectors.size() == 0 ? BandMatrix() : vectors.middleRows(first, rows)});
      first += rows;
    }
    return products;
  }

  [[nodiscard]] BlockPtr combined(BlockPtr Part::* member, const BandMatrix& vectors) const {
    return h_.clock.timed(Work::products, [&] { return space_.rotate(products_of(member, vectors)); });
  }

  const Hamiltonian& h_;
  const BandSpace& space_;
  std::vector<Part> parts_;
  BandMatrix hamiltonian_, overlap_;
};

/// The places of the excesses over 1, and of as many of the next largest as cost nothing more.
std::vector<int> unfinished(const Eigen::ArrayXd& excesses, int multiple) {
  std::vector<int> places(excesses.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::sort(places, [&](int a, int b) { return std::pair(excesses[a], a) > std::pair(excesses[b], b); });
  places.resize(std::min<std::size_t>(places.size(), padded(static_cast<int>((excesses > 1).count()), multiple)));
  std::ranges::sort(places);
  return places;
}

}  // namespace

bool improve_bands(const Hamiltonian& hamiltonian, const Eigen::VectorXd& tolerances, Bands& bands) {
  const BandSpace& space = hamiltonian.space;
  const int count = bands.count;
  const bool is_guess = !bands.projections;
  const int largest_size = (hamiltonian.precision == Precision::single ? 3 : 2) * count;
  const Precision small_precision = tolerances.minCoeff() > 1e-9 ? hamiltonian.precision : Precision::full;
  Subspace subspace(hamiltonian);
  subspace.add(std::move(bands.psi), std::move(bands.projections));

  // Orbitals that were solved for in a nearby potential need no rotation before their first step.
  Eigenpairs pairs{subspace.hamiltonian().diagonal().real(), {}};
  const auto solve = [&] {
    pairs = subspace.solve(count, small_precision);
    return pairs.values.size() == count;
  };
  if (is_guess) {
    if (!solve()) return false;
    bands.kinetic_energies = space.kinetic_energies(*subspace.orbitals(pairs.vectors));
  }
  bands.errors.setZero(count);
  std::vector<int> candidates(count);
  std::iota(candidates.begin(), candidates.end(), 0);
  for (int step = 0; step < most_davidson_steps && !candidates.empty(); ++step) {
    if (subspace.size() + std::ssize(candidates) > largest_size && pairs.vectors.size() > 0) subspace.collapse(pairs);
    BlockPtr directions =
        pairs.vectors.size() == 0
            ? subspace.residuals({}, subspace.hamiltonian())
            : subspace.residuals(pairs.vectors(Eigen::all, candidates),
                                 pairs.vectors(Eigen::all, candidates) * pairs.values(candidates).asDiagonal());
    bands.errors(candidates) = space.precondition(*directions, bands.kinetic_energies(candidates));
    const auto chosen =
        unfinished(bands.errors(candidates).array() / tolerances(candidates).array(), hamiltonian.band_multiple);
    if (chosen.empty()) break;
    if (chosen.size() < candidates.size()) directions = space.select(*directions, chosen);
    subspace.add(std::move(directions), nullptr);
    const Eigen::VectorXd before = pairs.values;
    if (!solve()) return false;
    for (const int place : chosen) {
      const int band = candidates[place];
      bands.errors[band] =
          error_left_by_a_step * std::max(bands.errors[band], before[band] - pairs.values[band] - telling_fall);
    }
    candidates = unfinished(bands.errors.array() / tolerances.array(), hamiltonian.band_multiple);
  }
  if (pairs.vectors.size() == 0 && !solve()) return false;
  subspace.hand_over(pairs, bands);
  bands.kinetic_energies = space.kinetic_energies(*bands.psi);
  return bands.errors.allFinite();
}

}  // namespace druse
