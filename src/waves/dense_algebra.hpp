#pragma once

#include "base/matrices.hpp"
#include "waves/band_engine.hpp"

// The small, dense problems over bands, by LAPACK.
namespace druse {

struct Eigenpairs {
  Eigen::VectorXd values;  ///< rising
  BandMatrix vectors;
};

/// The lowest solutions of H c = e S c. A basis vector is left out if it makes, with those before it, a combination of
/// unit coefficients whose squared norm is under `least_overlap`. Nothing comes back if too few are left, or if a
/// matrix is not finite.
Eigenpairs lowest_eigenpairs(const BandMatrix& hamiltonian, const BandMatrix& overlap, int count, double least_overlap,
                             bool is_real, Precision precision);

}  // namespace druse
