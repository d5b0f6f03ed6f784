#include "engines/dft/random_orbitals.hpp"

namespace druse {

BandMatrix random_matrix(Eigen::Index rows, Eigen::Index columns, bool is_real, Random& random) {
  BandMatrix matrix(rows, columns);
  for (Complex& entry : matrix.reshaped()) {
    entry.real(random.uniform(-1, 1));
    entry.imag(is_real ? 0 : random.uniform(-1, 1));
  }
  return matrix;
}

BandMatrix random_orbitals(const PlaneWaves& waves, int count, int bands, Random& random) {
  const double reach = std::cbrt(3 * bands * std::abs(waves.reciprocal.determinant()) / (4 * std::numbers::pi));
  BandMatrix orbitals = random_matrix(waves.size(), count, false, random);
  for (int wave = 0; wave < waves.size(); ++wave)
    orbitals.row(wave) /= 1 + square(waves.vector(wave).squaredNorm() / square(reach));
  if (waves.starts_at_origin()) orbitals.row(0).imag().setZero();
  return orbitals.colwise().normalized();
}

}  // namespace druse
