#pragma once

#include <vector>

#include "base/algebra.hpp"

namespace druse {

/// A 3-vector of floats in one register. The fourth number is zero.
using Point [[gnu::vector_size(16)]] = float;
using Points = std::vector<Point>;

inline float dot(Point a, Point b) {
  const Point product = a * b;
  return product[0] + product[1] + product[2];
}

inline Point cross(Point a, Point b) {
  const auto turned = [](Point p) { return Point{p[1], p[2], p[0], p[3]}; };
  return turned(a * turned(b) - turned(a) * b);
}

inline Vec3 widened(Point p) { return {p[0], p[1], p[2]}; }

inline Point narrowed(const Vec3& v) {
  return Point{static_cast<float>(v.x()), static_cast<float>(v.y()), static_cast<float>(v.z()), 0};
}

/// A running sum of a_i b_j, in double precision.
class OuterProducts {
 public:
  void add(Point a, Point b) {
    const Eigen::Vector4d wide(a[0], a[1], a[2], 0);
    for (int j = 0; j < 3; ++j) sum_.col(j) += wide * double{b[j]};
  }
  [[nodiscard]] Mat3 sum() const { return sum_.topRows<3>(); }

 private:
  Eigen::Matrix<double, 4, 3> sum_ = Eigen::Matrix<double, 4, 3>::Zero();
};

}  // namespace druse
