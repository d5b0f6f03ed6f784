#include "engines/dft/method.hpp"

namespace druse {

Species::Species(const Pseudopotential& pseudo, double cutoff)
    : element(pseudo.element),
      valence(pseudo.valence),
      short_range(pseudo.grid, {0, pseudo.short_range, 0}, std::sqrt(8 * cutoff)),
      valence_density(FormFactor::of_density(pseudo.grid, pseudo.valence_density, std::sqrt(8 * cutoff))),
      projectors(pseudo.grid, pseudo.projectors, std::sqrt(2 * cutoff)),
      orbitals(pseudo.grid, pseudo.orbitals, std::sqrt(2 * cutoff)) {
  if (pseudo.core_density.size() > 0)
    core_density = FormFactor::of_density(pseudo.grid, pseudo.core_density, std::sqrt(8 * cutoff));
}

}  // namespace druse
