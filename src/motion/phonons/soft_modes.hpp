#pragma once

#include "motion/phonons/spectrum.hpp"

namespace druse::phonons {

/// A crystal with a wave frozen into it, in the smallest cell that holds the wave.
struct Distortion {
  Structure structure;
  Vec3 q;
};

/// How widely imaginary modes are tried.
struct Breadth {
  int wave_vectors;
  int directions;  ///< among the degenerate modes of each
  int most_atoms;  ///< that a larger cell may have
};

/// Starting points for the way down, along modes that are imaginary by more than `noise` THz. Wave vectors with large
/// imaginary frequencies and small cells come first, and then the directions that keep the most symmetry.
std::vector<Distortion> distortions_of(const Supercell& supercell, const DynamicalMatrix& matrix,
                                       const Spectrum& spectrum, double noise, const Breadth& breadth);

}  // namespace druse::phonons
