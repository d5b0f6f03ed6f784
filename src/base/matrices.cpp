#include "base/matrices.hpp"

#include <cblas.h>

#include <complex>
#define lapack_complex_float std::complex<float>    // NOLINT(readability-identifier-naming): LAPACKE's names
#define lapack_complex_double std::complex<double>  // NOLINT(readability-identifier-naming)
#include <lapacke.h>

#include "base/error.hpp"

extern "C" [[gnu::weak]] int blas_thread_shutdown_();  // NOLINT(readability-identifier-naming): OpenBLAS's name

namespace druse {
namespace {

/// Runs a routine that works on the Cholesky factor, in the lower triangle.
template <class Routine>
void factorise_and(Routine routine, Eigen::MatrixXd& matrix) {
  prepare_blas();
  const int size = static_cast<int>(matrix.rows());
  if (size == 0) return;
  if (LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', size, matrix.data(), size) != 0 || routine(size) != 0)
    fail("a matrix that should be positive definite is not");
}

void mirror_lower_triangle(Eigen::MatrixXd& matrix) {
  for (Eigen::Index column = 1; column < matrix.cols(); ++column)
    matrix.col(column).head(column) = matrix.row(column).head(column);
}

}  // namespace

void prepare_blas() {
  [[maybe_unused]] static const bool is_prepared = [] {
    if (openblas_get_parallel() == OPENBLAS_SEQUENTIAL) {
      fail(
          "this OpenBLAS is the serial build, which gives wrong results under threads; install "
          "libopenblas-pthread-dev");
    }
    openblas_set_num_threads(1);
    // Its own threads spin for a tenth of a second after the program starts, on the cores that ours need.
    if (blas_thread_shutdown_ != nullptr) blas_thread_shutdown_();
    LAPACKE_set_nancheck(0);
    return true;
  }();
}

Eigen::MatrixXd matrix_product(const MatrixView& a, const MatrixView& b) {
  prepare_blas();
  if (a.size() == 0 || b.size() == 0) return Eigen::MatrixXd::Zero(a.rows(), b.cols());
  Eigen::MatrixXd product(a.rows(), b.cols());
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, static_cast<int>(a.rows()), static_cast<int>(b.cols()),
              static_cast<int>(a.cols()), 1, a.data(), static_cast<int>(a.outerStride()), b.data(),
              static_cast<int>(b.outerStride()), 0, product.data(), static_cast<int>(a.rows()));
  return product;
}

Eigen::MatrixXd gram_of_rows(const MatrixView& a) {
  prepare_blas();
  Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(a.rows(), a.rows());
  if (a.size() == 0) return gram;
  const int size = static_cast<int>(a.rows());
  cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, size, static_cast<int>(a.cols()), 1, a.data(),
              static_cast<int>(a.outerStride()), 0, gram.data(), size);
  mirror_lower_triangle(gram);
  return gram;
}

Eigen::MatrixXd inverse_root_of(Eigen::MatrixXd matrix) {
  factorise_and([&](int size) { return LAPACKE_dtrtri(LAPACK_COL_MAJOR, 'L', 'N', size, matrix.data(), size); },
                matrix);
  return matrix.triangularView<Eigen::Lower>();
}

Eigen::MatrixXd definite_inverse_of(Eigen::MatrixXd matrix) {
  factorise_and([&](int size) { return LAPACKE_dpotri(LAPACK_COL_MAJOR, 'L', size, matrix.data(), size); }, matrix);
  mirror_lower_triangle(matrix);
  return matrix;
}

Eigen::VectorXd diagonalise_symmetric(Eigen::MatrixXd& matrix) {
  prepare_blas();
  const int size = static_cast<int>(matrix.rows());
  Eigen::VectorXd values(size);
  if (size > 0 && LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', size, matrix.data(), size, values.data()) != 0)
    fail("a symmetric matrix could not be diagonalised");
  return values;
}

Eigen::VectorXd diagonalise_hermitian(Eigen::MatrixXcd& matrix, bool wants_vectors) {
  prepare_blas();
  const int size = static_cast<int>(matrix.rows());
  Eigen::VectorXd values(size);
  if (LAPACKE_zheev(LAPACK_COL_MAJOR, wants_vectors ? 'V' : 'N', 'L', size, matrix.data(), size, values.data()) != 0)
    fail("a Hermitian matrix could not be diagonalised");
  return values;
}

QrFactors qr_factors_of(const MatrixView& a) {
  prepare_blas();
  const int rows = static_cast<int>(a.rows());
  const int columns = static_cast<int>(a.cols());
  QrFactors factors{Eigen::MatrixXd::Zero(rows, rows)};
  factors.q.leftCols(columns) = a;
  Eigen::VectorXd scales(columns);
  LAPACKE_dgeqrf(LAPACK_COL_MAJOR, rows, columns, factors.q.data(), rows, scales.data());
  factors.inverse_r = factors.q.topLeftCorner(columns, columns).triangularView<Eigen::Upper>();
  if (LAPACKE_dtrtri(LAPACK_COL_MAJOR, 'U', 'N', columns, factors.inverse_r.data(), columns) != 0)
    fail("a matrix that should have full rank does not");
  LAPACKE_dorgqr(LAPACK_COL_MAJOR, rows, rows, columns, factors.q.data(), rows, scales.data());
  return factors;
}

Eigen::VectorXd least_squares(Eigen::MatrixXd a, Eigen::VectorXd b) {
  prepare_blas();
  const int rows = static_cast<int>(a.rows());
  const int columns = static_cast<int>(a.cols());
  Eigen::VectorXi pivots = Eigen::VectorXi::Zero(columns);
  int rank = 0;
  LAPACKE_dgelsy(LAPACK_COL_MAJOR, rows, columns, 1, a.data(), rows, b.data(), rows, pivots.data(), 1e-15, &rank);
  return b.head(columns);
}

}  // namespace druse
