#pragma once

#include "waves/dense_algebra.hpp"
#include "waves/gpu/device_block.hpp"

namespace druse::gpu {

/// They come to the host only to be solved there: if they are small or nearly singular, or the device has no solver.
template <class T>
class DeviceMatrices final : public SubspaceMatrices {
 public:
  DeviceMatrices(DevicePtr device, const Shape& shape) : device_(std::move(device)), shape_(shape) {
    for (auto& matrix : matrices_) {
      matrix = {device_, std::size_t{1} * shape.most_vectors * shape.most_vectors};
      matrix.clear();
    }
  }

  void extend(int count) override { size_ += count; }

  void add_overlap(Matrix matrix, int first_row, const Block& a, const Block& b) override {
    const DeviceBlock<T>& left = DeviceBlock<T>::of(a);
    const DeviceBlock<T>& right = DeviceBlock<T>::of(b);
    const Buffer<T> product = real_product(device_, left, right, shape_.is_real);
    launch(*device_,
           AddOverlap<T>{product.data(), left.stride(), right.stride(), a.bands(), shape_.is_real, own(matrix),
                         first_row, size_ - b.bands()},
           std::int64_t{a.bands()} * b.bands());
  }

  [[nodiscard]] Eigen::VectorXd diagonal_of_hamiltonian() const override {
    const Buffer<double> values(device_, size_);
    launch(*device_, CopyDiagonal{own(Matrix::hamiltonian), values.data(), true}, size_);
    return Eigen::VectorXd::Map(values.downloaded().data(), size_);
  }

  Eigen::VectorXd solve(int count, double least_overlap, Precision precision) override {
    Eigen::VectorXd values = precision == Precision::single ? solve_here<float>(count, least_overlap)
                                                            : solve_here<double>(count, least_overlap);
    if (values.size() > 0) return values;
    Eigenpairs pairs = lowest_eigenpairs(on_host(Matrix::hamiltonian), on_host(Matrix::overlap), count, least_overlap,
                                         shape_.is_real, precision);
    pairs.vectors.conservativeResizeLike(BandMatrix::Zero(shape_.most_vectors, pairs.vectors.cols()));
    device_->upload(own(Matrix::vectors).entries, pairs.vectors.data(), pairs.vectors.size() * sizeof(Complex));
    return pairs.values;
  }

  void collapse(const Eigen::VectorXd& values) override {
    size_ = static_cast<int>(values.size());
    const auto diagonal = Buffer<double>::holding(device_, values);
    for (const auto& matrix : matrices_) matrix.clear();
    for (const Matrix matrix : {Matrix::hamiltonian, Matrix::overlap, Matrix::vectors})
      launch(*device_, CopyDiagonal{own(matrix), matrix == Matrix::hamiltonian ? diagonal.data() : nullptr, false},
             size_);
  }

  [[nodiscard]] BlockPtr sum(std::span<const Term> terms, std::span<const int> columns) const override {
    const auto chosen = Buffer<int>::holding(device_, columns);
    const int count = static_cast<int>(columns.size());
    return sum_on<T>(device_, terms, count, shape_.is_real, [&](const Term& term) {
      if (term.matrix == Matrix::identity) return Buffer<T>();
      const auto factors = Buffer<double>::holding(device_, term.factors);
      const int rows = DeviceBlock<T>::of(*term.block).stride();
      const int width = padded(count, lane_multiple);
      Buffer<T> matrix(device_, std::size_t{shape_.is_real ? 1U : 4U} * rows * width);
      launch(*device_,
             LayOutCoefficients<T>{own(term.matrix), term.first_row, term.block->bands(), count, chosen.data(),
                                   factors.data(), shape_.is_real, rows, width, matrix.data()},
             std::int64_t{rows} * width);
      return matrix;
    });
  }

 private:
  /// An estimate of the real problem that one core solves as fast as a card. The ratio grows about as the size squared.
  static constexpr double even_size = 200;

  [[nodiscard]] SmallMatrix own(Matrix matrix) const {
    return {matrices_[static_cast<int>(matrix)].data(), shape_.most_vectors};
  }

  [[nodiscard]] BandMatrix on_host(Matrix matrix) const {
    BandMatrix columns(shape_.most_vectors, size_);
    device_->download(columns.data(), own(matrix).entries, columns.size() * sizeof(Complex));
    return columns.topRows(size_);
  }

  /// Gives nothing if it is left to the host.
  template <class Real>
  Eigen::VectorXd solve_here(int count, double least_overlap) {
    const bool is_worth_it = square(size_ / even_size) * (shape_.is_real ? 1 : 3) > shape_.at_once;
    PencilSolver* const solver = is_worth_it || device_->description().is_emulated ? device_->pencil_solver() : nullptr;
    if (solver == nullptr || size_ < count) return {};
    const Buffer<Real> hamiltonian(device_, std::size_t{shape_.is_real ? 1U : 2U} * size_ * size_);
    const Buffer<Real> overlap(device_, hamiltonian.size());
    const Buffer<Real> values(device_, size_);
    const Pencil<Real> pencil{!shape_.is_real, size_, hamiltonian.data(), overlap.data(), values.data()};
    using Step = PencilStep<Real>;
    const auto step = [&](typename Step::Kind kind, std::int64_t columns) {
      launch(*device_, Step{kind, pencil, own(Matrix::hamiltonian), own(Matrix::overlap), own(Matrix::vectors)},
             columns * size_);
    };
    step(Step::fill, size_);
    if (!solver->invert_overlap_root(pencil)) return {};
    step(Step::weigh_rows, 1);
    const auto is_modest = [&](double norm) { return norm * least_overlap < 1; };
    if (!std::ranges::all_of(values.downloaded(), is_modest) || !solver->solve(pencil, count)) return {};
    step(Step::take_vectors, count);
    return Eigen::VectorX<Real>::Map(values.downloaded().data(), count).template cast<double>();
  }

  DevicePtr device_;
  Shape shape_;
  std::array<Buffer<Pair<double>>, 3> matrices_;
  int size_ = 0;
};

}  // namespace druse::gpu
