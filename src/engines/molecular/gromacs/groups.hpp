#pragma once

#include <span>

#include "base/files.hpp"
#include "engines/molecular/topology.hpp"

namespace druse::molecular {

/// Named sets of atoms: those of an .ndx file, and then those that GROMACS makes from the names of the residues.
class Groups {
 public:
  /// The path may be empty. The topology must outlive this.
  Groups(const Topology& topology, const Path& index_file);

  [[nodiscard]] std::vector<int> atoms_in(std::string_view name) const;

  /// For each atom, which of the groups it is in, or their count if it is in none. `option` is for messages.
  [[nodiscard]] std::vector<int> division(std::span<const std::string> names, std::string_view option) const;

 private:
  const Topology& topology_;
  std::vector<std::pair<std::string, std::vector<int>>> listed_;
};

}  // namespace druse::molecular
