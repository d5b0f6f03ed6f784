#include "waves/band_engine.hpp"

#include "waves/dense_algebra.hpp"

namespace druse {
namespace {

class HostMatrices final : public SubspaceMatrices {
 public:
  HostMatrices(const BandSpace& space, bool is_real) : space_(space), is_real_(is_real) {}

  void extend(int count) override {
    const Eigen::Index size = own(Matrix::overlap).rows() + count;
    for (const Matrix matrix : {Matrix::hamiltonian, Matrix::overlap}) {
      own(matrix).conservativeResize(size, size);
      own(matrix).rightCols(count).setZero();
    }
  }

  void add_overlap(Matrix matrix, int first_row, const Block& a, const Block& b) override {
    const Eigen::Index before = own(matrix).cols() - b.bands();
    auto part = own(matrix).block(first_row, before, a.bands(), b.bands());
    part += space_.overlap(a, b, first_row == before);
    if (first_row < before) own(matrix).block(before, first_row, b.bands(), a.bands()) = part.adjoint();
  }

  [[nodiscard]] Eigen::VectorXd diagonal_of_hamiltonian() const override {
    return own(Matrix::hamiltonian).diagonal().real();
  }

  Eigen::VectorXd solve(int count, double least_overlap, Precision precision) override {
    Eigenpairs pairs =
        lowest_eigenpairs(own(Matrix::hamiltonian), own(Matrix::overlap), count, least_overlap, is_real_, precision);
    own(Matrix::vectors) = std::move(pairs.vectors);
    return pairs.values;
  }

  void collapse(const Eigen::VectorXd& values) override {
    own(Matrix::overlap) = own(Matrix::vectors) = BandMatrix::Identity(values.size(), values.size());
    own(Matrix::hamiltonian) = values.cast<Complex>().asDiagonal();
  }

  [[nodiscard]] BlockPtr sum(std::span<const Term> terms, std::span<const int> columns) const override {
    std::vector<Product> products;
    for (const auto& [block, matrix, first_row, factors] : terms) {
      BandMatrix& part = products.emplace_back(Product{block, {}}).matrix;
      if (matrix == Matrix::identity) continue;
      part.resize(block->bands(), std::ssize(columns));
      for (int j = 0; j < part.cols(); ++j)
        part.col(j) = factors[j] * own(matrix).col(columns[j]).segment(first_row, part.rows());
    }
    return space_.rotate(products);
  }

 private:
  BandMatrix& own(Matrix matrix) { return matrices_[static_cast<int>(matrix)]; }
  [[nodiscard]] const BandMatrix& own(Matrix matrix) const { return matrices_[static_cast<int>(matrix)]; }

  const BandSpace& space_;
  bool is_real_;
  std::array<BandMatrix, 3> matrices_;
};

}  // namespace

std::unique_ptr<SubspaceMatrices> BandSpace::subspace_matrices(const SubspaceMatrices::Shape& shape) const {
  return std::make_unique<HostMatrices>(*this, shape.is_real);
}

// psi L^-T, with L L^T the overlap.
BlockPtr BandSpace::orthonormalised(const Block& psi) const {
  const Eigen::MatrixXd root = inverse_root_of(overlap(psi, psi, true).real());
  return rotate(std::array{Product{&psi, root.transpose().cast<Complex>()}});
}

}  // namespace druse
