#include "motion/dynamics/thermostat.hpp"

#include <cmath>
#include <span>

namespace druse {
namespace {

/// The sum of that many squared normal numbers (Marsaglia and Tsang, ACM Trans. Math. Softw. 26, 363).
double chi_squared(double count, Random& random) {
  if (count < 2) return std::max(count, 0.0) * square(random.normal());
  const double d = count / 2 - 1.0 / 3;
  for (;;) {
    const double x = random.normal();
    const double v = std::pow(1 + x / std::sqrt(9 * d), 3);
    if (v > 0 && std::log(1 - random.uniform()) < x * x / 2 + d * (1 - v + std::log(v))) return 2 * d * v;
  }
}

/// The exact step of dK = (N kT / 2 - K) dt / tau + sqrt(2 K kT / tau) dW (Bussi, Donadio and Parrinello, J. Chem.
/// Phys. 126, 014101). Returns the factor on the velocities.
double stochastic_scale(double kinetic, double freedoms, double kept, double thermal_energy, Random& random) {
  const double fresh = (1 - kept) * thermal_energy / (2 * kinetic);
  const double along = std::sqrt(kept) + std::sqrt(fresh) * random.normal();
  return std::sqrt(square(along) + fresh * chi_squared(freedoms - 1, random));
}

/// d(xi_1)/dt = (2K / (N kT) - 1) w^2 - xi_1 xi_2, and each later link does the same to the one before (Martyna, Klein
/// and Tuckerman, J. Chem. Phys. 97, 2635). Returns the factor on the velocities.
double chain_scale(std::span<double> chain, double heat_ratio, double freedoms, double frequency, double time) {
  const auto links = std::ssize(chain);
  const auto advance = [&](long link) {
    const double excess =
        link == 0 ? heat_ratio - 1 : (link == 1 ? freedoms : 1) * square(chain[link - 1] / frequency) - 1;
    const double damping = link + 1 < links ? std::exp(-chain[link + 1] * time / 4) : 1;
    chain[link] = (chain[link] * damping + excess * square(frequency) * time / 2) * damping;
  };
  for (long link = links - 1; link >= 0; --link) advance(link);
  const double scale = std::exp(-chain[0] * time);
  heat_ratio *= square(scale);
  for (long link = 0; link < links; ++link) advance(link);
  return scale;
}

}  // namespace

double Thermostat::act(DynamicalSystem& system, double time, double progress, Random& random) {
  const double kept = std::exp(-time / period);
  const double target = thermal_energy(progress);
  const double kinetic = system.kinetic_energy(group);
  const double freedoms = system.degrees_of_freedom(group);
  // There is nothing to scale in atoms at rest.
  if (kind == Kind::langevin || kinetic == 0) {
    system.mix_velocities(group, kept, target, random);
    return system.kinetic_energy(group) - kinetic;
  }
  const double heat_ratio = 2 * kinetic / (freedoms * target);
  double scale = std::sqrt(kept + (1 - kept) / heat_ratio);
  if (kind == Kind::rescale) scale = stochastic_scale(kinetic, freedoms, kept, target, random);
  if (kind == Kind::nose_hoover) scale = chain_scale(chain, heat_ratio, freedoms, 1 / period, time);
  system.scale_velocities(group, scale);
  return (square(scale) - 1) * kinetic;
}

}  // namespace druse
