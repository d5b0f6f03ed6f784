#pragma once

#include "motion/phonons/supercell.hpp"

namespace druse::phonons {

/// One atom of the home cell, moved.
struct Displacement {
  int atom;     ///< of the primitive cell
  Vec3 vector;  ///< Å
};

/// A few displacements of this length whose images under symmetry move every atom both ways along three directions.
std::vector<Displacement> displacements_for(const Supercell& supercell, double length);

/// The lattice vectors with indices up to `reach`, one of each opposite pair, as unit vectors. The shortest are first.
std::vector<Vec3> lattice_directions(const Mat3& lattice, int reach);

}  // namespace druse::phonons
