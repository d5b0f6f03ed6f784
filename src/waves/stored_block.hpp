#pragma once

#include "base/matrix_bytes.hpp"
#include "waves/band_engine.hpp"

// Orbitals in a checkpoint, in single precision.
namespace druse {

inline Document stored_block(const BandSpace& space, const Block& block) {
  return bytes_of_matrix(Eigen::MatrixXcf(space.download(block).cast<std::complex<float>>()));
}

inline BlockPtr restored_block(const BandSpace& space, int waves, const Document& stored) {
  Eigen::MatrixXcf coefficients(waves, stored.get_binary().size() / sizeof(std::complex<float>) / waves);
  fill_matrix(coefficients, stored);
  return space.upload(coefficients.cast<Complex>());
}

}  // namespace druse
