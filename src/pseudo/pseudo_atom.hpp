#pragma once

#include "pseudo/pseudopotential.hpp"

namespace druse {

/// Fills in the orbitals and the valence density of the free atom, roughly: spherical, in LDA, on Gaussians.
void solve_pseudo_atom(Pseudopotential& pseudo);

}  // namespace druse
