#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "crystal/structure.hpp"

namespace druse {

enum class Format : std::uint8_t { poscar, cif, extxyz, res };

/// By a name such as "cif" or "vasp".
Format format_named(std::string_view name);

/// By a file's name: x.cif, x.vasp, POSCAR_2.
std::optional<Format> format_in_name(const Path& path);

/// The same, but throws if the name does not tell.
Format format_of(const Path& path);

std::string_view extension_of(Format format);

/// All structures of a file, at least one. The format follows from the name or, failing that, the content.
std::vector<Structure> read_structures(const Path& path);

/// What is written along with a structure, where the format has a place for it.
struct Caption {
  std::string name;                ///< the formula if empty
  std::optional<double> enthalpy;  ///< eV, for the whole cell
  double pressure_gpa = 0;
  double symmetry_tolerance = 1e-3;  ///< Å; with 0, a CIF holds the cell as it is, in P1
};

/// The texts of several structures, with different names, may be joined into one file.
std::string format_structure(Format format, const Structure& structure, Caption caption = {});

}  // namespace druse
