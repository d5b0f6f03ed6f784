#pragma once

#include "engines/molecular/topology.hpp"
#include "formats/gromacs/gro.hpp"

namespace druse::molecular {

/// Keeps each molecule in one piece, so that no bonded term needs the box. The topology must outlive it.
class WholeMolecules {
 public:
  explicit WholeMolecules(const Topology& topology);

  /// Moves atoms by lattice vectors to those that they are tied to. Throws for a molecule that is tied to its own
  /// image.
  void join(Configuration& configuration) const;

  /// Brings each piece's first atom back into the box, so that positions keep their precision. Restrained molecules
  /// stay.
  void wrap(Configuration& configuration) const;

 private:
  /// In an order in which each atom's parent comes before it. A piece starts with an atom that is its own parent.
  struct Step {
    int atom, parent;
  };

  struct Tree {
    std::vector<Step> steps;
    std::vector<std::pair<int, int>> ties;
  };

  [[nodiscard]] const Tree& tree_of(const Molecule& molecule) const {
    return trees_[&molecule - topology_.molecules.data()];
  }

  const Topology& topology_;
  std::vector<Tree> trees_;
};

}  // namespace druse::molecular
