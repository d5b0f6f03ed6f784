#pragma once

#include <span>

#include "crystal/symmetry.hpp"

namespace druse {

/// A Γ-centred mesh, along the reciprocal axes of a lattice that need not be the working one.
struct KMesh {
  static constexpr int most_points = 1'000'000;

  struct Point {
    Vec3 k;  ///< fractional, on the working axes
    double weight;
  };

  IntVec3 divisions;
  IntMat3 change = IntMat3::Identity();  ///< the working lattice is the mesh's times this

  /// The coarsest with no step longer than `spacing` that all the operations map on itself.
  static KMesh with_spacing(const Mat3& lattice, double spacing, std::span<const Operation> operations);

  [[nodiscard]] bool is_kept_by(const Operation& operation) const;

  /// One point of each set that the operations and time reversal join. The operations must keep the mesh.
  [[nodiscard]] std::vector<Point> reduced_by(std::span<const Operation> operations) const;

 private:
  /// What an operation does to the indices of the points.
  [[nodiscard]] Mat3 on_indices(const Operation& operation) const;
};

}  // namespace druse
