#pragma once

#include "pseudo/pseudopotential.hpp"

namespace druse {

/// A line for each potential: element, functional, valence; r_loc, the number of C_i and their values; the number of
/// channels; and for each channel r_l, its number of projectors and the upper triangle of h.
extern const std::string_view gth_table;

/// The built-in Goedecker-Teter-Hutter potential, for LDA or PBE.
Pseudopotential gth_potential(Element element, Functional functional);

}  // namespace druse
