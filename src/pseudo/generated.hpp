#pragma once

#include "pseudo/generator/generator.hpp"

namespace druse {

/// The potential as a UPF file, with its recipe in the notes.
std::string generated_upf(const GeneratedPotential& made, const Recipe& recipe);

/// The same text, from the user's cache if it is there and whole. Any number of processes may ask at once, and a cache
/// that cannot be written only costs time.
std::string cached_upf(const Recipe& recipe, Functional functional);

}  // namespace druse
