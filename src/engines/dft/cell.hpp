#pragma once

#include "crystal/symmetry.hpp"
#include "engines/dft/method.hpp"

namespace druse {

/// A structure as the DFT engine sees it: in bohr, on compact axes, with its atoms in order of species.
struct Cell {
  struct Kind {
    const Species* species;
    int first_atom;
    std::vector<Vec3> positions;  ///< fractional
  };

  Structure structure;
  std::vector<Kind> kinds;
  std::vector<int> given_index;  ///< of each atom, in the structure that was given
  std::vector<double> moments;   ///< to start from
  double volume;
  double electrons = 0;

  /// The axes become given.lattice * change.
  Cell(const Structure& given, const Mat3& change, const Method& method,
       std::span<const std::uint8_t> reversed_spins = {});

  [[nodiscard]] int atoms() const { return structure.size(); }
  [[nodiscard]] const Mat3& lattice() const { return structure.lattice; }

  /// The operations that hold so exactly that using them changes no result, and that keep the starting moments.
  [[nodiscard]] std::vector<Operation> find_operations() const;
};

/// Passes off atoms with different moments as different elements, for the sake of symmetry.
Structure labelled_by_moment(Structure structure, std::span<const double> moments);

}  // namespace druse
