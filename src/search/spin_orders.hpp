#pragma once

#include <cstdint>
#include <span>

#include "crystal/structure.hpp"

namespace druse {

/// A structure in which some atoms start with their moments reversed.
struct SpinOrder {
  Structure structure;
  std::vector<std::uint8_t> reversed;  ///< for each atom; empty if none is

  /// With stand-in elements for the reversed atoms, so that symmetry, cells and fingerprints tell them apart.
  [[nodiscard]] Structure labelled() const;
  static SpinOrder in(const Structure& labelled, const Composition& unit);
};

/// A few antiferromagnetic or ferrimagnetic orders, in the cell or, if allowed, a doubled one. Each is the ground state
/// of an Ising model in which one shell of magnetic neighbours, or all of them, would be opposed.
std::vector<SpinOrder> opposed_spin_orders(const Structure& structure, std::span<const Element> magnetic,
                                           bool may_double);

}  // namespace druse
