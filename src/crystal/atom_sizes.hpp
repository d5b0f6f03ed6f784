#pragma once

#include "crystal/composition.hpp"

// First guesses at how much room atoms take, good to about 25% in volume. Relaxation does the rest.
namespace druse {

/// Pauling's scale.
double electronegativity(Element element);

/// Å^3 for each atom, at a pressure in eV/Å^3.
double estimated_volume_per_atom(const Composition& composition, double pressure);

/// The length in Å of a short contact between two elements in a crystal of this composition at zero pressure.
double estimated_contact(const Composition& composition, Element a, Element b);

}  // namespace druse
