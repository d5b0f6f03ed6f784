#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "crystal/symmetry.hpp"

// From the atoms that a file lists to the atoms of the cell. Errors here do not name the file: callers add that.
namespace druse {

/// Refuses a cell that is flat, or absurdly small or large.
void check_lattice(const Mat3& lattice);

/// Keeps one of the atoms that a file lists together with their periodic images.
void drop_repeated_atoms(Structure& structure);

/// An operation written as "-x+1/2, y, 0.25+z".
Operation parse_operation(std::string_view text);
std::string format_operation(const Operation& operation);

/// The group that the operations generate: some files list only generators, or leave out the identity.
std::vector<Operation> completed_group(std::span<const Operation> operations);

/// Whether the rotations map the lattice on itself, to the precision with which files give cells.
bool fits_lattice(std::span<const Operation> operations, const Mat3& lattice);

struct Site {
  std::string label;
  Element element;
  Vec3 fractional;
};

struct FilledCell {
  Structure structure;
  std::vector<int> multiplicities;  ///< for each site
};

/// Applies all operations to all sites. A site whose coordinates were rounded (0.333) moves to the special position.
FilledCell fill_cell(const Mat3& lattice, std::span<const Site> sites, std::span<const Operation> operations);

}  // namespace druse
