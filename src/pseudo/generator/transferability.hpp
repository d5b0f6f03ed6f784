#pragma once

#include "pseudo/generator/atom.hpp"
#include "pseudo/pseudopotential.hpp"

namespace druse {

/// Compares the levels of the pseudo atom and the true one between hard walls at several radii, up to energies that a
/// compressed solid reaches. Equal levels mean equal logarithmic derivatives at the wall, and a ghost state is a level
/// that the true atom lacks. Returns the largest error, in Ha; throws if it is too large.
double checked_level_error(const Atom& atom, const Pseudopotential& pseudo, const Eigen::ArrayXd& screened_local,
                           int l);

}  // namespace druse
