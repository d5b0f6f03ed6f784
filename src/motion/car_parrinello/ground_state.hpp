#pragma once

#include "engines/dft/orbital_functional.hpp"

namespace druse {

enum class Descending : std::uint8_t { conjugate_gradients, steepest_descent };

/// Minimises the energy over all orbitals at once, along preconditioned gradients, and returns the count of steps.
/// `report` is told each step's estimate of the error, in Hartree. Throws if it does not converge.
int find_ground_state(OrbitalFunctional& functional, Orbitals& psi, Descending method,
                      const std::function<void(int, double)>& report);

}  // namespace druse
