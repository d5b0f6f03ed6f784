#pragma once

#include "base/table.hpp"
#include "pseudo/pseudopotential.hpp"

namespace druse {

struct FoundPseudopotential {
  Pseudopotential potential;
  std::string identity;  ///< changes whenever the potential does
};

/// The potential that a `pseudo` setting gives an element. The setting is "gth", a folder of UPF files, one such file,
/// or a table of those by element. Built-in potentials are made for the functional; files are for their own.
FoundPseudopotential find_pseudopotential(const Table& setting, Element element, Functional functional);

}  // namespace druse
