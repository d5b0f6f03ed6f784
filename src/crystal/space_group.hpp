#pragma once

#include <string>
#include <vector>

#include "crystal/symmetry.hpp"

// The space groups and their standard settings, from spglib.
namespace druse {

inline constexpr int space_groups = 230;

/// One of the 530 settings of the International Tables.
struct GroupSetting {
  static constexpr int count = 530;

  int number;
  int hall_number;
  std::string short_symbol;  ///< "P6_3/mmc"
  std::string full_symbol;   ///< "P 6_3/m 2/m 2/c"
  std::string hall_symbol;

  static GroupSetting by_hall_number(int hall_number);

  /// Unique axis b, origin choice 1, hexagonal axes.
  static const GroupSetting& standard(int number);

  [[nodiscard]] std::vector<Operation> operations() const;

  /// For a standard setting: the primitive vectors, as columns, in units of the conventional ones.
  [[nodiscard]] Mat3 primitive_axes() const;
  [[nodiscard]] std::vector<Operation> primitive_operations() const;
};

/// The number of the group with these operations on a primitive cell, or 0.
int group_of_operations(std::span<const Operation> operations, const Mat3& lattice);

/// The conventional cell in its group's standard setting.
struct StandardCell {
  GroupSetting setting;
  Structure structure;
  IntMat3 multiple;  ///< its axes in units of the primitive cell's, but for a sign
};

/// For a primitive cell that has these operations exactly. Throws if spglib fails.
StandardCell standard_cell(const Structure& primitive, std::span<const Operation> operations);

/// With the symmetry that it has within the tolerance made exact. With none, or a tolerance of 0, it keeps its cell.
StandardCell conventional_cell(const Structure& structure, double tolerance);

}  // namespace druse
