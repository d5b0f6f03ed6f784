#include "motion/phonons/thermal.hpp"

#include <cmath>

#include "base/units.hpp"

namespace druse::phonons {

ThermalProperties thermal_properties(std::span<const Sample> mesh, double temperature) {
  const double kt = units::boltzmann * temperature;
  ThermalProperties sum;
  for (const Sample& sample : mesh) {
    const double weight = 3 * sample.weight / static_cast<double>(sample.frequencies.size());
    for (const double frequency : sample.frequencies) {
      if (frequency <= 0) continue;
      const double quantum = units::planck * frequency;
      sum.free_energy += weight * quantum / 2;
      if (quantum > 100 * kt) continue;  // frozen out
      const double x = quantum / kt;
      const double occupation = 1 / std::expm1(x);
      const double log_partition = std::log1p(occupation);
      sum.free_energy -= weight * kt * log_partition;
      sum.entropy += weight * (x * occupation + log_partition);
      sum.heat_capacity += weight * square(x) * occupation * (occupation + 1);
    }
  }
  return sum;
}

}  // namespace druse::phonons
