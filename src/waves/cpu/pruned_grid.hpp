#pragma once

#include <vector>

#include "waves/line_plan.hpp"
#include "waves/plane_waves.hpp"

namespace druse {

/// The route of a sphere of plane waves to a grid, with no line of zeros on it and no transpose:
///   1. each column of the sphere is transformed along x, into [x][column];
///   2. one x at a time, each z of the sphere is transformed along y, into [y][z];
///   3. each of that plane's lines is transformed along z, used at once, and dropped.
/// Offsets count slots, each a complex vector of bands. Indices start at the sphere's corner; that multiplies the
/// orbitals by a phase, which neither V psi nor |psi|^2 notices.
template <class T>
struct PrunedGrid {
  struct Column {
    int first_row, rows;
    int first_x;
    int slot;
    int opposite_slot;  ///< of the column of -q, for real orbitals
  };

  /// Where the legs of a line's first pass are. Those outside the sphere read a slot of zeros, and write to a dump.
  struct Legs {
    std::vector<int> reads, writes;
  };

  IntVec3 size;
  bool is_real;
  bool has_origin;  ///< row 0 is q = 0
  LinePlan<T> along_x, along_y, along_z;
  std::vector<Column> columns;
  int opposite_x = 0;    ///< -q is at opposite_x - x
  int column_slots = 0;  ///< followed by the zeros and the dump
  int depth = 0;         ///< the values of z in the sphere; followed likewise
  Legs y_legs;           ///< [z][leg]
  Legs z_legs;
  std::vector<int> x_outputs, y_outputs;

  PrunedGrid(const PlaneWaves& waves, const IntVec3& grid);

  // Odd, so that a strided pass spreads over the sets of the cache.
  [[nodiscard]] int plane_stride() const { return (column_slots + 2) / 2 * 2 + 1; }
  [[nodiscard]] int line_stride() const { return (depth + 2) / 2 * 2 + 1; }
};

}  // namespace druse
