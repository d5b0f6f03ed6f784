#pragma once

#include "base/random.hpp"
#include "waves/band_engine.hpp"

namespace druse {

BandMatrix random_matrix(Eigen::Index rows, Eigen::Index columns, bool is_real, Random& random);

/// Random orbitals of unit norm, about as smooth as the lowest `bands` of free electrons.
BandMatrix random_orbitals(const PlaneWaves& waves, int count, int bands, Random& random);

}  // namespace druse
