#pragma once

#include "base/point.hpp"

namespace druse::molecular {

/// A periodic box with a along x and b in the xy plane. Its images of the brick from 0 to its diagonal fill space too.
class Box {
 public:
  explicit Box(const Mat3& box)
      : vectors_{narrowed(box.col(0)), narrowed(box.col(1)), narrowed(box.col(2))},
        inverse_edges_(narrowed(box.diagonal().cwiseInverse())) {}

  [[nodiscard]] Point edges() const { return Point{vectors_[0][0], vectors_[1][1], vectors_[2][2], 0}; }

  /// The vector with these fractional coordinates.
  [[nodiscard]] Point vector(Point turns) const {
    return turns[0] * vectors_[0] + turns[1] * vectors_[1] + turns[2] * vectors_[2];
  }

  /// Of the lattice vector that takes a point into the brick about the origin.
  [[nodiscard]] Point turns_to_origin(Point point) const {
    constexpr float shifter = 12582912;  // adding 1.5 * 2^23 rounds
    Point turns{};
#pragma GCC unroll 3
    for (int axis = 2; axis >= 0; --axis) {
      turns[axis] = shifter - (point[axis] * inverse_edges_[axis] + shifter);
      point += turns[axis] * vectors_[axis];
    }
    return turns;
  }

  [[nodiscard]] Point turns_into_brick(Point point) const { return turns_to_origin(point - 0.5F * edges()); }

 private:
  std::array<Point, 3> vectors_;
  Point inverse_edges_;
};

}  // namespace druse::molecular
