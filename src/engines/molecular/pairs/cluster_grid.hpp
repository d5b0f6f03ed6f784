#pragma once

#include <span>

#include "base/simd.hpp"
#include "base/team.hpp"
#include "engines/molecular/box.hpp"

namespace druse::molecular {

/// Atoms in compact clusters. The box's brick is cut into slabs along z, those into columns along y, and those into
/// clusters along x, all by the count of atoms, so that only the last cluster has spare slots.
///
/// Periodic images near the brick, of half of all shifts, are clusters too. They are numbered after the real ones. So a
/// pair needs no shift, and each is met once.
class ClusterGrid {
 public:
  struct Bounds {
    Point low, high;
  };

  struct Column {
    int first, end;  ///< clusters
    Bounds bounds;
    int source;  ///< the real cluster of which `first` is an image
    int shift;   ///< in `shifts`, whose first is none
  };

  struct Slab {
    int first, end;  ///< columns
    float low, high;
  };

  /// Bounds along one axis, for all clusters.
  struct Extents {
    AlignedVector<float> low, high;
  };

  explicit ClusterGrid(int atoms_in_a_cluster) : size(atoms_in_a_cluster) {}

  /// Within a cluster, atoms are in falling order of `ranks`. Images are made as far out as `reach`.
  void sort(std::span<const Point> positions, std::span<const int> ranks, const Mat3& box, float reach, Team& team);

  /// The image of a real cluster by the lattice vector with these coordinates, or -1 if it has none.
  [[nodiscard]] int image_of(int cluster, Point shift) const;

  [[nodiscard]] Bounds bounds_of(int cluster) const {
    return {Point{extents[0].low[cluster], extents[1].low[cluster], extents[2].low[cluster], 0},
            Point{extents[0].high[cluster], extents[1].high[cluster], extents[2].high[cluster], 0}};
  }

  int size;
  int real_clusters = 0, clusters = 0, real_columns = 0;
  std::vector<int> atoms;  ///< in each slot; spare ones repeat the last
  std::vector<int> slots;  ///< of each atom
  Points turns;            ///< of the lattice vector that took each atom into the brick
  Points shifts;
  std::vector<Column> columns;
  std::vector<Slab> slabs;
  std::array<Extents, 3> extents;

  /// Along x: the lowest from this cluster to the end of its column, and the highest from the start to it.
  Extents envelope;

 private:
  struct Entry {
    std::array<float, 3> position;
    int atom;
  };

  void sort_along(int axis, int first, int end, float edge);
  void fill_column(Column& column, std::span<const int> ranks);
  void add_images(const Mat3& box, float reach);
  void add_image(int real_column, Point offset, const Bounds& near);

  std::vector<Entry> entries_, spare_entries_;
  std::vector<int> column_of_;     ///< each real cluster
  std::vector<int> image_column_;  ///< by shift and real column, or -1
  std::vector<int> shift_index_;   ///< by its coordinates, or -1
};

}  // namespace druse::molecular
