#pragma once

#include <array>

#include "base/files.hpp"
#include "base/point.hpp"

namespace druse {

inline constexpr int most_molecular_atoms = 20'000'000;

/// Where the atoms of a molecular system are, in nm, and how they move, in nm/ps.
struct Configuration {
  Mat3 box = Mat3::Zero();  ///< columns are a along x, b in the xy plane, and c
  Points positions;
  Points velocities;  ///< empty if they are not known
};

struct GroFile {
  /// The residue's number and name, and the atom's name, in five columns each.
  using Label = std::array<char, 15>;

  std::string title;
  std::vector<Label> labels;
  int decimals = 3;
  Configuration configuration;

  [[nodiscard]] std::string_view atom_name(int atom) const;
};

GroFile read_gro(const Path& path);

/// With the title, less its time, and the labels and the precision of `model`.
std::string format_gro(const GroFile& model, const Configuration& configuration);

}  // namespace druse
