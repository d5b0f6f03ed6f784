#pragma once

#include <Eigen/Core>

// Real matrices too large for Eigen's portable loops, by OpenBLAS and LAPACK.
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

}  // namespace druse
