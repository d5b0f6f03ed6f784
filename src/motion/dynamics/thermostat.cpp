#include "motion/dynamics/thermostat.hpp"

#include <cmath>
#include <span>

namespace druse {
namespace {

/// The sum of that many squared normal numbers (Marsaglia and Tsang, ACM Trans. Math. Softw. 26, 363).
double chi_squared(int count, Random& random) {
  if (count < 2) return count * square(random.normal());
  const double d = count / 2.0 - 1.0 / 3;
  for (;;) {
    const double x = random.normal();
    const double v = std::pow(1 + x / std::sqrt(9 * d), 3);
    if (v > 0 && std::log(1 - random.uniform()) < x * x / 2 + d * (1 - v + std::log(v))) return 2 * d * v;
  }
}

/// The exact step of dK = (N kT / 2 - K) dt / tau + sqrt(2 K kT / tau) dW (Bussi, Donadio and Parrinello, J. Chem.
/// Phys. 126, 014101). Returns the factor on the velocities.
double stochastic_scale(double kinetic, int freedoms, double kept, double thermal_energy, Random& random) {
  const double fresh = (1 - kept) * thermal_energy / (2 * kinetic);
  const double along = std::sqrt(kept) + std::sqrt(fresh) * random.normal();
  return std::sqrt(square(along) + fresh * chi_squared(freedoms - 1, random));
}

/// d(xi_1)/dt = (2K / (N kT) - 1) w^2 - xi_1 xi_2, and each later link does the same to the one before (Martyna, Klein
/// and Tuckerman, J. Chem. Phys. 97, 2635). Returns the factor on the velocities.
double chain_scale(std::span<double> chain, double heat_ratio, int freedoms, double frequency, double time) {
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

void Thermostat::act(DynamicalSystem& system, double time, double thermal_energy, Random& random) {
  const double kept = std::exp(-time / period);
  if (kind == Kind::langevin) return system.mix_velocities(kept, thermal_energy, random);
  const double kinetic = system.kinetic_energy();
  const int freedoms = system.degrees_of_freedom();
  // There is nothing to scale in atoms at rest.
  if (kinetic == 0) return system.mix_velocities(kept, thermal_energy, random);
  system.scale_velocities(kind == Kind::rescale ? stochastic_scale(kinetic, freedoms, kept, thermal_energy, random)
                                                : chain_scale(chain, 2 * kinetic / (freedoms * thermal_energy),
                                                              freedoms, 1 / period, time));
}

}  // namespace druse
