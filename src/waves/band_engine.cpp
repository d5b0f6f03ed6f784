#include "waves/band_engine.hpp"

#include "base/matrices.hpp"

namespace druse {

// psi L^-T, with L L^T the overlap.
BlockPtr BandSpace::orthonormalised(const Block& psi) const {
  const Eigen::MatrixXd root = inverse_root_of(overlap(psi, psi, true).real());
  return rotate(std::array{Product{&psi, root.transpose().cast<Complex>()}});
}

}  // namespace druse
