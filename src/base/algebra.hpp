#pragma once

#include <Eigen/Core>
#include <Eigen/Geometry>
#include <Eigen/LU>

namespace druse {

using Vec3 = Eigen::Vector3d;
using Mat3 = Eigen::Matrix3d;
using IntVec3 = Eigen::Vector3i;
using IntMat3 = Eigen::Matrix3i;

/// x - round(x), for |x| < 2^51. Adding and removing 1.5 * 2^52 rounds without a call into libm.
inline double centred(double x) {
  constexpr double shifter = 6755399441055744.0;
  return x - ((x + shifter) - shifter);
}

inline Vec3 centred(const Vec3& v) { return {centred(v.x()), centred(v.y()), centred(v.z())}; }

/// The image in [0, 1).
inline double wrapped(double x) {
  const double near_zero = centred(x);
  if (near_zero >= 0) return near_zero;
  return near_zero + 1 < 1 ? near_zero + 1 : 0;
}

inline Vec3 wrapped(const Vec3& v) { return {wrapped(v.x()), wrapped(v.y()), wrapped(v.z())}; }

inline IntMat3 rounded(const Mat3& m) { return m.array().round().cast<int>(); }

template <class T>
constexpr T square(T x) {
  return x * x;
}

}  // namespace druse
