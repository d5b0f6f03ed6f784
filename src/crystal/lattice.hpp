#pragma once

#include <vector>

#include "base/algebra.hpp"

// A lattice is a matrix whose columns are a, b and c, so that position = lattice * fractional.
namespace druse {

struct CellParameters {
  Vec3 lengths;  ///< a, b, c
  Vec3 angles;   ///< alpha, beta, gamma, in degrees
};

CellParameters cell_parameters(const Mat3& lattice);

/// With a along x and b in the xy plane. Angles that span no volume give NaN.
Mat3 lattice_from(const CellParameters& cell);

/// The distances between opposite faces.
Vec3 heights(const Mat3& lattice);

/// The change of basis, of determinant 1, that makes lattice * change the three shortest vectors (Minkowski).
Mat3 reducing_change(const Mat3& lattice);

/// One matrix for each distinct sublattice of this index: the Hermite normal forms.
std::vector<IntMat3> sublattices(int index);

/// The points of a lattice that lie in its multiple's cell, in that cell's coordinates, the origin first.
std::vector<Vec3> lattice_points_in(const IntMat3& multiple);

/// How far a lattice has been deformed since a reference: bounds on the stretch of any vector.
struct Stretch {
  double least, most;
};
Stretch stretch_between(const Mat3& inverse_reference, const Mat3& lattice);

/// Finds the nearest periodic image of a vector, exactly, if it lies within a range.
class NearestImage {
 public:
  NearestImage(const Mat3& lattice, double range);

  /// The least squared length of the images of a fractional difference; some value over range^2 if none is in range.
  [[nodiscard]] double distance_squared(const Vec3& difference) const {
    const Vec3 nearly = reduced_ * centred(to_reduced_ * difference);
    double least = nearly.squaredNorm();
    for (const Vec3& shift : shifts_) least = std::min(least, (nearly + shift).squaredNorm());
    return least;
  }

  [[nodiscard]] double shortest_vector() const { return reduced_.colwise().norm().minCoeff(); }

 private:
  Mat3 reduced_;
  Mat3 to_reduced_;
  std::vector<Vec3> shifts_;
};

}  // namespace druse
