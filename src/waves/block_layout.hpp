#pragma once

#include <algorithm>

#include "base/simd.hpp"
#include "waves/band_engine.hpp"

// What the back ends share on the host.
namespace druse {

/// Rows hold a multiple of this many bands. The spare ones are zero.
inline constexpr int lane_multiple = 8;

template <class T>
using RowMajor = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Coefficients as [row][re, im][band]. A transform loads neighbouring bands from it, and BLAS takes it as a real
/// matrix, both without a copy: a complex block with its two parts side by side, and a real one with them as two rows.
class BlockLayout : public Block {
 public:
  BlockLayout(int rows, int bands) : rows_(rows), bands_(bands), stride_(padded(bands, lane_multiple)) {}

  [[nodiscard]] int bands() const final { return bands_; }
  [[nodiscard]] int rows() const { return rows_; }

  /// From the real parts of a row to its imaginary parts.
  [[nodiscard]] int stride() const { return stride_; }
  [[nodiscard]] std::size_t size() const { return std::size_t{2} * rows_ * stride_; }

  /// The real parts (0) or the imaginary parts (1), as a matrix.
  template <class T>
  [[nodiscard]] auto part_of(T* values, int part) const {
    return RowMajor<std::remove_const_t<T>>::Map(values + part * stride_, rows_, bands_,
                                                 Eigen::OuterStride<>(2 * stride_));
  }

  /// Leaves the spare bands alone.
  template <class T>
  void lay_out(const BandMatrix& coefficients, T* values) const {
    part_of(values, 0) = coefficients.real().cast<T>();
    part_of(values, 1) = coefficients.imag().cast<T>();
  }

  template <class T>
  [[nodiscard]] BandMatrix matrix_of(const T* values) const {
    BandMatrix coefficients(rows_, bands_);
    coefficients.real() = part_of(values, 0).template cast<double>();
    coefficients.imag() = part_of(values, 1).template cast<double>();
    return coefficients;
  }

 private:
  int rows_, bands_, stride_;
};

/// [[re, im], [-im, re]], or re alone, with the spare bands.
template <class T>
RowMajor<T> as_real(const BandMatrix& matrix, bool is_real);

/// a^H b, from the product of the two as real matrices. Of a Hermitian one, only the upper triangle is read.
BandMatrix overlap_from(const RowMajor<double>& product, const BlockLayout& a, const BlockLayout& b, bool is_real,
                        bool is_hermitian);

/// (shape, wave), with the root of the wave's multiplicity.
template <class T>
Eigen::MatrixX<T> weighted_shapes(const ProjectorSet& set, const PlaneWaves& waves) {
  Eigen::MatrixX<T> shapes = (set.shapes * std::sqrt(waves.multiplicity(1))).template cast<T>();
  if (waves.starts_at_origin()) shapes.col(0) = set.shapes.col(0).template cast<T>();
  return shapes;
}

template <class T>
std::vector<T> kinetic_of(const PlaneWaves& waves) {
  std::vector<T> energies(waves.size());
  for (int wave = 0; wave < waves.size(); ++wave) energies[wave] = static_cast<T>(waves.vector(wave).squaredNorm() / 2);
  return energies;
}

/// Column p is the conjugate of weight_n strength_p <beta_p|psi_n>.
BandMatrix pulls_of(const BandSpace& space, const Block& projections, std::span<const double> weights);

/// Two real bands share a transform, so weights go in as amplitudes, and the negative ones on a trip of their own.
/// Calls trip(sign, roots) for -1 and then 1, if there are such weights. The roots end with the last that is not zero.
void for_each_sign(std::span<const double> weights, const std::function<void(double, std::span<const double>)>& trip);

/// Throws if the sphere does not fit in the grid, or if that has no transform.
void check_grid(const PlaneWaves& waves, const IntVec3& size);

}  // namespace druse
