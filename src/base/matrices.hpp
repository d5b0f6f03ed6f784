#pragma once

#include <Eigen/Core>

// Real matrices by OpenBLAS and LAPACK: those too large for Eigen's portable loops, and factorisations, which Eigen is
// slow to compile.
namespace druse {

/// Makes OpenBLAS work in the thread that calls it. Refuses a build that is not safe under threads.
void prepare_blas();

using MatrixView = Eigen::Ref<const Eigen::MatrixXd>;

/// A B
Eigen::MatrixXd matrix_product(const MatrixView& a, const MatrixView& b);

/// A A^T
Eigen::MatrixXd gram_of_rows(const MatrixView& a);

/// L^-1, where L L^T is the matrix, which must be positive definite.
Eigen::MatrixXd inverse_root_of(Eigen::MatrixXd matrix);

/// The inverse of a positive definite matrix.
Eigen::MatrixXd definite_inverse_of(Eigen::MatrixXd matrix);

/// Replaces a symmetric matrix by its eigenvectors, and returns its eigenvalues, rising.
Eigen::VectorXd diagonalise_symmetric(Eigen::MatrixXd& matrix);

/// The eigenvalues, rising, of the Hermitian matrix with this lower triangle. Its eigenvectors replace it if wanted.
Eigen::VectorXd diagonalise_hermitian(Eigen::MatrixXcd& matrix, bool wants_vectors);

struct QrFactors {
  Eigen::MatrixXd q;          ///< square and orthogonal
  Eigen::MatrixXd inverse_r;  ///< of the square, upper part of R
};

/// A = Q R, for a matrix of full rank with no more columns than rows.
QrFactors qr_factors_of(const MatrixView& a);

/// The shortest x that minimises |A x - b|, where A has no more columns than rows.
Eigen::VectorXd least_squares(Eigen::MatrixXd a, Eigen::VectorXd b);

}  // namespace druse
