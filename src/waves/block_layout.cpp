#include "waves/block_layout.hpp"

#include "base/error.hpp"
#include "waves/real_transform.hpp"

namespace druse {

template <class T>
RowMajor<T> as_real(const BandMatrix& matrix, bool is_real) {
  const int rows = padded(static_cast<int>(matrix.rows()), lane_multiple);
  const int columns = padded(static_cast<int>(matrix.cols()), lane_multiple);
  const int parts = is_real ? 1 : 2;
  RowMajor<T> real = RowMajor<T>::Zero(parts * rows, parts * columns);
  // Products of negligible entries would be subnormal, which is slow.
  const auto flushed = [](double value) { return std::abs(value) < 1e-18 ? T{0} : static_cast<T>(value); };
  for (int j = 0; j < matrix.cols(); ++j) {
    for (int i = 0; i < matrix.rows(); ++i) {
      real(i, j) = flushed(matrix(i, j).real());
      if (is_real) continue;
      real(rows + i, columns + j) = real(i, j);
      real(i, columns + j) = flushed(matrix(i, j).imag());
      real(rows + i, j) = -real(i, columns + j);
    }
  }
  return real;
}

template RowMajor<float> as_real(const BandMatrix&, bool);
template RowMajor<double> as_real(const BandMatrix&, bool);

BandMatrix overlap_from(const RowMajor<double>& product, const BlockLayout& a, const BlockLayout& b, bool is_real,
                        bool is_hermitian) {
  const auto part = [&](int i, int j) { return product.block(i * a.stride(), j * b.stride(), a.bands(), b.bands()); };
  BandMatrix overlap = part(0, 0).template cast<Complex>();
  if (!is_real) {
    overlap.real() += part(1, 1);
    overlap.imag() = part(0, 1) - part(1, 0);
  }
  if (is_hermitian) overlap.triangularView<Eigen::StrictlyLower>() = overlap.adjoint();
  return overlap;
}

BandMatrix pulls_of(const BandSpace& space, const Block& projections, std::span<const double> weights) {
  const Eigen::Map<const Eigen::VectorXd> by_band(weights.data(), projections.bands());
  return by_band.asDiagonal() * space.download(*space.times_strengths(projections)).adjoint();
}

void for_each_sign(std::span<const double> weights, const std::function<void(double, std::span<const double>)>& trip) {
  for (const double sign : {-1.0, 1.0}) {
    std::vector<double> roots;
    for (const double weight : weights) roots.push_back(std::sqrt(std::max(sign * weight, 0.0)));
    while (!roots.empty() && roots.back() == 0) roots.pop_back();
    if (!roots.empty()) trip(sign, roots);
  }
}

void check_grid(const PlaneWaves& waves, const IntVec3& size) {
  for (const int length : size) {
    if (smooth_size(length) != length) fail("a grid of {} points has factors other than 2, 3 and 5", length);
  }
  if (((waves.bounds().second - waves.bounds().first).array() >= size.array()).any())
    fail("the plane waves do not fit in their grid");
}

}  // namespace druse
