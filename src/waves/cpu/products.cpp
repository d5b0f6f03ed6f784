#include "waves/cpu/products.hpp"

#include <cblas.h>

namespace druse {
namespace {

template <class T>
constexpr auto gemm = std::get<std::is_same_v<T, float> ? 0 : 1>(std::pair(&cblas_sgemm, &cblas_dgemm));

/// Enough work in a piece to be worth a thread's while, and few enough pieces to be worth summing.
int rows_in_a_piece(int rows, int columns) { return std::max({(rows + 15) / 16, 4 * columns, 512}); }

}  // namespace

template <class T>
BandMatrix overlap_of(const LaneBlock<T>& a, const LaneBlock<T>& b, bool is_real, bool is_hermitian, Team& team) {
  const int parts = is_real ? 1 : 2;
  const int rows = parts * a.stride();
  const int columns = parts * b.stride();
  const int piece = rows_in_a_piece(a.rows(), std::max(rows, columns));
  // Of a real symmetric product, only the panels on and above the diagonal are made.
  const int panel = is_hermitian && is_real ? std::max(32, padded(rows / 8)) : rows;
  std::vector<RowMajor<T>> pieces((a.rows() + piece - 1) / piece);
  team.for_pieces(a.rows(), piece, [&](int first, int end) {
    RowMajor<T>& product = pieces[first / piece] = RowMajor<T>::Zero(rows, columns);
    for (int top = 0; top < rows; top += panel) {
      gemm<T>(CblasRowMajor, CblasTrans, CblasNoTrans, std::min(panel, rows - top), columns - top,
              (end - first) * 2 / parts, 1, a.row(first) + top, rows, b.row(first) + top, columns, 1,
              &product(top, top), columns);
    }
  });
  RowMajor<double> total = RowMajor<double>::Zero(rows, columns);
  for (const auto& product : pieces) total += product.template cast<double>();
  return overlap_from(total, a, b, is_real, is_hermitian);
}

template <class T>
std::unique_ptr<LaneBlock<T>> sum_of(std::span<const Product> products, bool is_real, Team& team) {
  const auto block_of = [](const Product& product) -> const LaneBlock<T>& {
    return dynamic_cast<const LaneBlock<T>&>(*product.block);
  };
  const Product& leading = products.front();
  const int bands = leading.matrix.size() == 0 ? leading.block->bands() : static_cast<int>(leading.matrix.cols());
  auto sum = std::make_unique<LaneBlock<T>>(block_of(leading).rows(), bands);
  std::vector<RowMajor<T>> matrices;
  for (const Product& product : products) matrices.push_back(as_real<T>(product.matrix, is_real));
  const int parts = is_real ? 1 : 2;
  const int columns = parts * sum->stride();
  team.for_pieces(sum->rows(), rows_in_a_piece(sum->rows(), columns), [&](int first, int end) {
    for (std::size_t i = 0; i < products.size(); ++i) {
      const T* from = block_of(products[i]).row(first);
      const int inner = static_cast<int>(matrices[i].rows());
      if (inner > 0) {
        gemm<T>(CblasRowMajor, CblasNoTrans, CblasNoTrans, (end - first) * 2 / parts, columns, inner, 1, from, inner,
                matrices[i].data(), columns, i == 0 ? 0 : 1, sum->row(first), columns);
        continue;
      }
      Eigen::Map<Eigen::ArrayX<T>> to(sum->row(first), sum->row(end) - sum->row(first));
      if (i == 0) to.setZero();
      to += Eigen::Map<const Eigen::ArrayX<T>>(from, to.size());
    }
  });
  return sum;
}

template BandMatrix overlap_of(const LaneBlock<float>&, const LaneBlock<float>&, bool, bool, Team&);
template BandMatrix overlap_of(const LaneBlock<double>&, const LaneBlock<double>&, bool, bool, Team&);
template std::unique_ptr<LaneBlock<float>> sum_of(std::span<const Product>, bool, Team&);
template std::unique_ptr<LaneBlock<double>> sum_of(std::span<const Product>, bool, Team&);

}  // namespace druse
