#include "motion/dynamics/barostat.hpp"

#include <cmath>

namespace druse {

Mat3 Barostat::stretch_for(const Mat3& present, double volume, double time, double thermal_energy,
                           Random& random) const {
  const double give = compressibility * time / period;
  const double spread = std::sqrt(2 * give * thermal_energy / volume);
  if (!is_flexible)
    return Mat3::Identity() * std::exp((give * (present.trace() / 3 - pressure) + spread * random.normal()) / 3);
  Mat3 change = give / 3 * (present + (thermal_energy / volume - pressure) * Mat3::Identity());
  for (double& entry : change.reshaped()) entry += spread / std::numbers::sqrt3 * random.normal();
  // Its rotation changes nothing, and is left out: to second order, (1 + A)^T (1 + A) = (1 + S + X / 2)^2.
  const Mat3 strain = (change + change.transpose()) / 2;
  return Mat3::Identity() + strain + (change.transpose() * change - strain * strain) / 2;
}

}  // namespace druse
