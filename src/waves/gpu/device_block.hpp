#pragma once

#include "waves/block_layout.hpp"
#include "waves/gpu/jobs.hpp"

namespace druse::gpu {

/// Coefficients on a device. The values are not set.
template <class T>
class DeviceBlock final : public BlockLayout {
 public:
  DeviceBlock(const DevicePtr& device, int rows, int bands) : BlockLayout(rows, bands), values(device, size()) {}

  [[nodiscard]] Rows<T> to_write() const { return {values.data(), stride()}; }
  [[nodiscard]] Rows<const T> to_read() const { return {values.data(), stride()}; }
  [[nodiscard]] T* row(int i) const { return values.data() + std::size_t{2} * i * stride(); }

  static const DeviceBlock& of(const Block& block) { return dynamic_cast<const DeviceBlock&>(block); }

  Buffer<T> values;
};

/// In the device's precision, and filled up with zeros to that size.
template <class T>
Buffer<T> uploaded(const DevicePtr& device, std::span<const double> values, std::size_t size = 0) {
  std::vector<T> own(std::max(size, values.size()));
  std::ranges::transform(values, own.begin(), [](double value) { return static_cast<T>(value); });
  return Buffer<T>::holding(device, own);
}

/// a^T b, as real matrices, in row-major order.
template <class T>
Buffer<T> real_product(const DevicePtr& device, const DeviceBlock<T>& a, const DeviceBlock<T>& b, bool is_real) {
  const int parts = is_real ? 1 : 2;
  const int rows = parts * a.stride();
  const int columns = parts * b.stride();
  Buffer<T> product(device, std::size_t{1} * rows * columns);
  product.clear();
  if (a.rows() > 0) {
    device->multiply(MatrixProduct<T>{true, rows, columns, a.rows() * 2 / parts, a.row(0), rows, b.row(0), columns, 0,
                                      product.data(), columns});
  }
  return product;
}

/// The sum of term.block * matrix_of(term), where that is laid out as by as_real(), or is empty for the identity.
template <class T, class Term, class MatrixOf>
std::unique_ptr<DeviceBlock<T>> sum_on(const DevicePtr& device, std::span<const Term> terms, int bands, bool is_real,
                                       const MatrixOf& matrix_of) {
  auto sum = std::make_unique<DeviceBlock<T>>(device, DeviceBlock<T>::of(*terms[0].block).rows(), bands);
  const int parts = is_real ? 1 : 2;
  for (T kept = 0; const Term& term : terms) {
    const DeviceBlock<T>& from = DeviceBlock<T>::of(*term.block);
    const Buffer<T> matrix = matrix_of(term);
    if (matrix.size() == 0 || sum->rows() == 0) {
      launch(*device, MixRows<T>{sum->to_write(), from.to_read(), kept, 1}, sum->size());
    } else {
      const int inner = parts * from.stride();
      const int columns = parts * sum->stride();
      device->multiply(MatrixProduct<T>{false, sum->rows() * 2 / parts, columns, inner, from.row(0), inner,
                                        matrix.data(), columns, kept, sum->row(0), columns});
    }
    kept = 1;
  }
  return sum;
}

template <class T>
std::unique_ptr<DeviceBlock<T>> sum_on(const DevicePtr& device, std::span<const Product> products, bool is_real) {
  const Product& leading = products.front();
  const int bands = leading.matrix.size() == 0 ? leading.block->bands() : static_cast<int>(leading.matrix.cols());
  return sum_on<T>(device, products, bands, is_real, [&](const Product& product) {
    return Buffer<T>::holding(device, as_real<T>(product.matrix, is_real));
  });
}

}  // namespace druse::gpu
