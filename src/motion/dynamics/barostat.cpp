#include "motion/dynamics/barostat.hpp"

#include <cmath>

namespace druse {

Mat3 Barostat::stretch_for(const Mat3& present, double volume, double time, double thermal_energy, Random& random) {
  const Vec3 give = compressibility * time / (3 * period);
  const Vec3 spread = (2 * give * (kind == Kind::rescale ? thermal_energy : 0) / volume).cwiseSqrt();
  if (shape == Shape::flexible) {
    Mat3 change = give[0] * (present + (thermal_energy / volume - pressure[0]) * Mat3::Identity());
    for (double& entry : change.reshaped()) entry += spread[0] * random.normal();
    // Its rotation changes nothing, and is left out: to second order, (1 + A)^T (1 + A) = (1 + S + X / 2)^2.
    const Mat3 strain = (change + change.transpose()) / 2;
    return Mat3::Identity() + strain + (change.transpose() * change - strain * strain) / 2;
  }
  Vec3 strain = give.cwiseProduct(present.diagonal() - pressure) + spread.cwiseProduct(random.normal_vector());
  const int tied = shape == Shape::isotropic ? 3 : 2;
  strain.head(tied).setConstant(strain.head(tied).mean());
  for (int axis = 0; axis < 3 && kind == Kind::parrinello_rahman; ++axis) {
    strain_rate[axis] += square(2 * std::numbers::pi) / period * strain[axis];
    strain[axis] = strain_rate[axis] * time;
  }
  return Vec3(strain.array().exp()).asDiagonal();
}

}  // namespace druse
