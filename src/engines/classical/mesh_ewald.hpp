#pragma once

#include <memory>
#include <span>

#include "crystal/structure.hpp"
#include "engines/classical/force_sums.hpp"
#include "waves/real_transform.hpp"

namespace druse {

/// The reciprocal part of Ewald's sum by the particle-mesh method. Its cost grows as
/// N log N, where the direct sum's grows as N^(3/2).
class MeshEwald {
 public:
  /// All that the kernels read.
  struct Problem {
    Mat3 lattice;  ///< reduced
    double alpha;
    std::vector<Vec3> on_mesh;  ///< positions, in mesh steps
    std::span<const double> charges;
    std::array<AlignedVector<double>, 3> window_corrections;  ///< 1 / |transform of the window|^2 along each axis
  };

  /// Charges are in units that make q q / r an energy in eV. The mesh is at least as fine as `spacing`.
  void add(const Structure& structure, std::span<const double> charges, double alpha, double spacing, ForceSums& sums);

  void reset() { spacing_ = 0; }

 private:
  void choose_mesh(const Mat3& lattice, double spacing);

  Problem problem_{};
  std::unique_ptr<RealTransform> mesh_;
  double spacing_ = 0;
  Mat3 change_;
  Mat3 inverse_chosen_lattice_;
};

}  // namespace druse
