#include "engines/dft/davidson.hpp"

#include <algorithm>
#include <numeric>

#include "base/simd.hpp"

namespace druse {
namespace {

/// What a step is taken to leave of a band's error.
constexpr double error_left_by_a_step = 0.1;
constexpr int most_davidson_steps = 12;

/// Residuals understate the error of a band near the top of the block. A fall in its energy of more than this tells.
constexpr double telling_fall = 1e-4;

std::vector<int> first_bands(Eigen::Index count) {
  std::vector<int> bands(count);
  std::iota(bands.begin(), bands.end(), 0);
  return bands;
}

/// The span of some blocks of orbitals, with H and the overlap on it.
///
/// The projectors' part of H is never applied to a block. It enters through the projections, which are carried along,
/// and is expanded only for residuals. An overlap operator would enter in the same two places.
class Subspace {
 public:
  Subspace(const Hamiltonian& hamiltonian, int most_vectors)
      : h_(hamiltonian),
        space_(hamiltonian.space),
        matrices_(space_.subspace_matrices({most_vectors, h_.is_real, h_.at_once})) {}

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_solved() const { return is_solved_; }

  /// Until it is solved, those that the first block's orbitals have.
  [[nodiscard]] const Eigen::VectorXd& energies() const { return energies_; }

  void add(BlockPtr psi, BlockPtr projections) {
    Part added{std::move(psi), nullptr, std::move(projections), size_};
    added.local = h_.clock.timed(Work::transforms, [&] { return space_.apply_potential(h_.potential, *added.psi); });
    if (!added.projections)
      added.projections = h_.clock.timed(Work::projectors, [&] { return space_.project(*added.psi); });
    size_ += added.psi->bands();
    parts_.push_back(std::move(added));
    h_.clock.timed(Work::products, [&] { extend_matrices(); });
    if (parts_.size() == 1) energies_ = matrices_->diagonal_of_hamiltonian();
  }

  bool solve(int count, Precision precision) {
    const double least_overlap = h_.precision == Precision::single ? 1e-3 : 1e-10;
    energies_ = h_.clock.timed(Work::eigenproblems, [&] { return matrices_->solve(count, least_overlap, precision); });
    return is_solved_ = energies_.size() == count;
  }

  /// H x - x e, for these eigenvectors. Until it is solved, H x - x (x^H H x) for all of the first block.
  [[nodiscard]] BlockPtr residuals(const std::vector<int>& bands) const {
    const Eigen::VectorXd ones = Eigen::VectorXd::Ones(std::ssize(bands));
    const Matrix coefficients = is_solved_ ? Matrix::vectors : Matrix::identity;
    auto terms = terms_of(&Part::local, coefficients, ones);
    std::ranges::move(is_solved_ ? terms_of(&Part::psi, Matrix::vectors, -energies_(bands))
                                 : terms_of(&Part::psi, Matrix::hamiltonian, -ones),
                      std::back_inserter(terms));
    BlockPtr result = sum(terms, bands);
    const BlockPtr amplitudes = space_.times_strengths(*sum(terms_of(&Part::projections, coefficients, ones), bands));
    h_.clock.timed(Work::projectors, [&] { space_.add_projectors(*amplitudes, *result); });
    return result;
  }

  /// Keeps only the eigenvectors.
  void collapse() {
    Part kept;
    for (const auto member : {&Part::psi, &Part::local, &Part::projections}) {
      kept.*member = of_eigenvectors(member);
      for (Part& part : parts_) (part.*member).reset();
    }
    parts_.clear();
    parts_.push_back(std::move(kept));
    size_ = static_cast<int>(energies_.size());
    matrices_->collapse(energies_);
  }

  void hand_over(Bands& bands) {
    for (Part& part : parts_) part.local.reset();
    bands.psi = orbitals();
    bands.projections = of_eigenvectors(&Part::projections);
    bands.energies = energies_;
  }

  [[nodiscard]] BlockPtr orbitals() const { return of_eigenvectors(&Part::psi); }

 private:
  using Matrix = SubspaceMatrices::Matrix;
  using Terms = std::vector<SubspaceMatrices::Term>;

  struct Part {
    BlockPtr psi, local, projections;  ///< `local` is (q^2 / 2 + V) psi
    int first_row = 0;
  };

  void extend_matrices() {
    const Part& added = parts_.back();
    matrices_->extend(added.psi->bands());
    const BlockPtr amplitudes = space_.times_strengths(*added.projections);
    for (const Part& part : parts_) {
      matrices_->add_overlap(Matrix::hamiltonian, part.first_row, *part.psi, *added.local);
      matrices_->add_overlap(Matrix::hamiltonian, part.first_row, *part.projections, *amplitudes);
      matrices_->add_overlap(Matrix::overlap, part.first_row, *part.psi, *added.psi);
    }
  }

  [[nodiscard]] Terms terms_of(BlockPtr Part::* member, Matrix matrix, const Eigen::VectorXd& factors) const {
    Terms terms;
    for (const Part& part : parts_) terms.push_back({(part.*member).get(), matrix, part.first_row, factors});
    return terms;
  }

  [[nodiscard]] BlockPtr sum(const Terms& terms, std::span<const int> columns) const {
    return h_.clock.timed(Work::products, [&] { return matrices_->sum(terms, columns); });
  }

  [[nodiscard]] BlockPtr of_eigenvectors(BlockPtr Part::* member) const {
    return sum(terms_of(member, Matrix::vectors, Eigen::VectorXd::Ones(energies_.size())),
               first_bands(energies_.size()));
  }

  const Hamiltonian& h_;
  const BandSpace& space_;
  std::vector<Part> parts_;
  std::unique_ptr<SubspaceMatrices> matrices_;
  Eigen::VectorXd energies_;
  int size_ = 0;
  bool is_solved_ = false;
};

/// The places of the excesses over 1, and of as many of the next largest as cost nothing more.
std::vector<int> unfinished(const Eigen::ArrayXd& excesses, int multiple) {
  std::vector<int> places = first_bands(excesses.size());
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
  Subspace subspace(hamiltonian, std::max(largest_size, bands.psi->bands()));
  subspace.add(std::move(bands.psi), std::move(bands.projections));

  // Orbitals that were solved for in a nearby potential need no rotation before their first step.
  const auto solve = [&] { return subspace.solve(count, small_precision); };
  if (is_guess) {
    if (!solve()) return false;
    bands.kinetic_energies = space.kinetic_energies(*subspace.orbitals());
  }
  bands.errors.setZero(count);
  std::vector<int> candidates = first_bands(count);
  for (int step = 0; step < most_davidson_steps && !candidates.empty(); ++step) {
    if (subspace.size() + std::ssize(candidates) > largest_size && subspace.is_solved()) subspace.collapse();
    BlockPtr directions = subspace.residuals(candidates);
    bands.errors(candidates) = space.precondition(*directions, bands.kinetic_energies(candidates));
    const auto chosen =
        unfinished(bands.errors(candidates).array() / tolerances(candidates).array(), hamiltonian.band_multiple);
    if (chosen.empty()) break;
    if (chosen.size() < candidates.size()) directions = space.select(*directions, chosen);
    subspace.add(std::move(directions), nullptr);
    const Eigen::VectorXd before = subspace.energies();
    if (!solve()) return false;
    for (const int place : chosen) {
      const int band = candidates[place];
      bands.errors[band] =
          error_left_by_a_step * std::max(bands.errors[band], before[band] - subspace.energies()[band] - telling_fall);
    }
    candidates = unfinished(bands.errors.array() / tolerances.array(), hamiltonian.band_multiple);
  }
  if (!subspace.is_solved() && !solve()) return false;
  subspace.hand_over(bands);
  bands.kinetic_energies = space.kinetic_energies(*bands.psi);
  return bands.errors.allFinite();
}

}  // namespace druse
