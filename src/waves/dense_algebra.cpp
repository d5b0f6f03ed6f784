#include "waves/dense_algebra.hpp"

#include <cblas.h>

#include <complex>
#include <numeric>
#define lapack_complex_float std::complex<float>    // NOLINT(readability-identifier-naming): LAPACKE's names
#define lapack_complex_double std::complex<double>  // NOLINT(readability-identifier-naming)
#include <lapacke.h>

namespace druse {
namespace {

/// Of four routines, the one for this type.
template <class S, class... Routines>
constexpr auto routine_for(Routines... routines) {
  constexpr std::size_t index =
      (Eigen::NumTraits<S>::IsComplex ? 2 : 0) + (sizeof(typename Eigen::NumTraits<S>::Real) == 8 ? 1 : 0);
  return std::get<index>(std::tuple(routines...));
}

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
    // With S = L L^H, the vectors are L^-H times those of L^-1 H L^-H. The rows of L^-1 magnify any rounding errors.
    Matrix factor = overlap_.template triangularView<Eigen::Lower>();
    if (potrf(LAPACK_COL_MAJOR, 'L', size_, factor.data(), size_) != 0 ||
        trtri(LAPACK_COL_MAJOR, 'L', 'N', size_, factor.data(), size_) != 0 ||
        !(factor.cwiseAbs2().rowwise().sum().maxCoeff() * least_overlap < 1)) {
      kept = orthonormalise_independent_part(least_overlap, factor);
      hamiltonian_ = hamiltonian_(kept, kept).eval();
    }
    const int size = static_cast<int>(kept.size());
    if (size < count) return {};
    multiply(CblasLeft, CblasNoTrans, factor, size);
    multiply(CblasRight, CblasConjTrans, factor, size);
    Eigen::VectorX<Real> values(size);
    if (!diagonalise(values)) return {};
    multiply(CblasLeft, CblasConjTrans, factor, count);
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

  /// Replaces the Hamiltonian by its eigenvectors. The workspaces have the sizes in LAPACK's manual: asked for them, it
  /// answers with a float, which past 2^24 may round down to too little.
  bool diagonalise(Eigen::VectorX<Real>& values) {
    const int n = static_cast<int>(values.size());
    const int for_blocks = 64 * n;
    Eigen::VectorX<Real> reals(1 + 6 * n + 2 * n * n + for_blocks);
    Eigen::VectorXi integers(3 + 5 * n);
    if constexpr (Eigen::NumTraits<S>::IsComplex) {
      Eigen::VectorX<S> work(2 * n + n * n + for_blocks);
      return heevd(LAPACK_COL_MAJOR, 'V', 'L', n, hamiltonian_.data(), n, values.data(), work.data(), work.size(),
                   reals.data(), reals.size(), integers.data(), integers.size()) == 0;
    } else {
      return heevd(LAPACK_COL_MAJOR, 'V', 'L', n, hamiltonian_.data(), n, values.data(), reals.data(), reals.size(),
                   integers.data(), integers.size()) == 0;
    }
  }

  /// Multiplies the first columns of the Hamiltonian by a lower triangle.
  void multiply(CBLAS_SIDE side, CBLAS_TRANSPOSE form, const Matrix& triangle, int columns) {
    const int size = static_cast<int>(triangle.rows());
    const S one = 1;
    if constexpr (Eigen::NumTraits<S>::IsComplex) {
      trmm(CblasColMajor, side, CblasLower, form, CblasNonUnit, size, columns, &one, triangle.data(), size,
           hamiltonian_.data(), size);
    } else {
      trmm(CblasColMajor, side, CblasLower, form, CblasNonUnit, size, columns, one, triangle.data(), size,
           hamiltonian_.data(), size);
    }
  }

  static constexpr auto potrf = routine_for<S>(LAPACKE_spotrf, LAPACKE_dpotrf, LAPACKE_cpotrf, LAPACKE_zpotrf);
  static constexpr auto trtri = routine_for<S>(LAPACKE_strtri, LAPACKE_dtrtri, LAPACKE_ctrtri, LAPACKE_ztrtri);
  static constexpr auto heevd =
      routine_for<S>(LAPACKE_ssyevd_work, LAPACKE_dsyevd_work, LAPACKE_cheevd_work, LAPACKE_zheevd_work);
  static constexpr auto trmm = routine_for<S>(cblas_strmm, cblas_dtrmm, cblas_ctrmm, cblas_ztrmm);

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
