#pragma once

#include "engines/molecular/gromacs/molecule_reader.hpp"

namespace druse::molecular {

/// What an .mdp file says about reading a topology.
struct TopologyOptions {
  Macros macros;
  std::vector<Path> folders;
  RigidBonds rigid_bonds = RigidBonds::none;
};

Topology read_topology(const Path& file, const TopologyOptions& options);

}  // namespace druse::molecular
