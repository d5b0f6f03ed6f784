#include "waves/dense_algebra.hpp"

#include <numeric>

#include "base/pencil.hpp"

namespace druse {
namespace {

template <class S>
class Eigenproblem {
 public:
  using Real = typename Eigen::NumTraits<S>::Real;
  using Matrix = Eigen::MatrixX<S>;

  Eigenproblem(const BandMatrix& hamiltonian, const BandMatrix& overlap)
      : size_(static_cast<int>(overlap.rows())),
        scales_(overlap.diagonal().real().unaryExpr([](double norm) { return norm > 0 ? 1 / std::sqrt(norm) : 0; })),
        hamiltonian_(scaled(hamiltonian)),
        overlap_(scaled(overlap)) {}

  Eigenpairs solve(int count, double least_overlap) {
    if (!std::isfinite(std::abs(hamiltonian_.sum() + overlap_.sum()))) return {};
    std::vector<int> kept(size_);
    std::iota(kept.begin(), kept.end(), 0);
    Matrix factor = overlap_.template triangularView<Eigen::Lower>();
    Eigen::VectorX<Real> values(size_);
    const auto pencil = [&] {
      return Pencil<Real>{Eigen::NumTraits<S>::IsComplex, static_cast<int>(kept.size()),
                          reinterpret_cast<Real*>(hamiltonian_.data()), reinterpret_cast<Real*>(factor.data()),
                          values.data()};
    };
    // The rows of L^-1 magnify any rounding errors.
    if (!invert_overlap_root(pencil()) || !(factor.cwiseAbs2().rowwise().sum().maxCoeff() * least_overlap < 1)) {
      kept = orthonormalise_independent_part(least_overlap, factor);
      hamiltonian_ = hamiltonian_(kept, kept).eval();
    }
    if (std::ssize(kept) < count || !solve_pencil(pencil(), count)) return {};
    Eigenpairs pairs{values.head(count).template cast<double>(), BandMatrix::Zero(size_, count)};
    pairs.vectors(kept, Eigen::all) =
        scales_(kept).asDiagonal() * hamiltonian_.leftCols(count).template cast<Complex>();
    return pairs;
  }

 private:
  [[nodiscard]] Matrix scaled(const BandMatrix& matrix) const {
    if constexpr (Eigen::NumTraits<S>::IsComplex) {
      return (scales_.asDiagonal() * matrix * scales_.asDiagonal()).template cast<S>();
    } else {
      return (scales_.asDiagonal() * matrix.real() * scales_.asDiagonal()).template cast<S>();
    }
  }

  /// Finds L^-1 by Gram and Schmidt's method, passing over each vector that is nearly a combination of those before it.
  /// Returns the others.
  std::vector<int> orthonormalise_independent_part(double least_overlap, Matrix& inverse) const {
    std::vector<int> kept;
    Matrix columns = Matrix::Zero(size_, size_);
    for (int j = 0; j < size_; ++j) {
      const auto count = std::ssize(kept);
      const auto done = columns.topLeftCorner(count, count).template triangularView<Eigen::Upper>();
      const Eigen::VectorX<S> along = done.adjoint() * overlap_(kept, j).eval();
      const Eigen::VectorX<S> removed = done * along;
      const Real rest = std::real(overlap_(j, j)) - along.squaredNorm();
      if (rest < least_overlap * (1 + removed.squaredNorm())) continue;
      columns.col(count).head(count) = -removed / std::sqrt(rest);
      columns(count, count) = 1 / std::sqrt(rest);
      kept.push_back(j);
    }
    inverse = columns.topLeftCorner(std::ssize(kept), std::ssize(kept)).adjoint();
    return kept;
  }

  int size_;
  Eigen::VectorXd scales_;
  Matrix hamiltonian_, overlap_;
};

template <class Real>
Eigenpairs solve_eigenproblem(const BandMatrix& hamiltonian, const BandMatrix& overlap, int count, double least_overlap,
                              bool is_real) {
  if (is_real) return Eigenproblem<Real>(hamiltonian, overlap).solve(count, least_overlap);
  return Eigenproblem<std::complex<Real>>(hamiltonian, overlap).solve(count, least_overlap);
}

}  // namespace

Eigenpairs lowest_eigenpairs(const BandMatrix& hamiltonian, const BandMatrix& overlap, int count, double least_overlap,
                             bool is_real, Precision precision) {
  const auto solve = precision == Precision::single ? solve_eigenproblem<float> : solve_eigenproblem<double>;
  return solve(hamiltonian, overlap, count, least_overlap, is_real);
}

}  // namespace druse
