#include "engines/molecular/nonbonded.hpp"

#include <cmath>
#include <functional>
#include <numbers>

#include "base/host_formulas.hpp"
#include "engines/molecular/topology.hpp"

namespace druse::molecular {
namespace {

double larger(double a, float b) { return std::max(a, double{b}); }

#include "engines/molecular/pairs/formulas.hpp"

using Polynomial = std::array<float, PairConstants::most_terms>;

/// Chebyshev's interpolant of f(r^2) on [0, 2 middle], in powers of r^2 - middle.
Polynomial fitted_polynomial(const std::function<double(double)>& f, double middle, int terms) {
  using Powers = std::array<double, PairConstants::most_terms + 1>;
  constexpr int nodes = 48;
  Powers total{};
  Powers chebyshev{1};
  Powers before{0, 1};  // T_(-1) = T_1
  for (int n = 0; n < terms; ++n) {
    double weight = 0;
    for (int node = 0; node < nodes; ++node) {
      const double angle = std::numbers::pi * (node + 0.5) / nodes;
      weight += f(middle * (1 + std::cos(angle))) * std::cos(n * angle) * (n == 0 ? 1 : 2) / nodes;
    }
    for (int power = 0; power <= n + 1; ++power) {
      total[power] += weight * chebyshev[power];
      before[power] = (power > 0 ? 2 * chebyshev[power - 1] : 0) - before[power];
    }
    std::swap(chebyshev, before);
  }
  Polynomial result{};
  for (int power = 0; power < terms; ++power)
    result[power] = static_cast<float>(total[power] / std::pow(middle, power));
  return result;
}

/// Of r^-n / n. A force switch takes the force and its slope to zero at the cut-off.
PairConstants::Power power_constants(const Nonbonded& settings, int n) {
  const double end = settings.lennard_jones_cutoff;
  const double at_end = std::pow(end, -n) / n;
  if (settings.modifier == Modifier::shift) return {.shift = static_cast<float>(at_end)};
  if (settings.modifier != Modifier::force_switch) return {};
  const double start = settings.switch_start;
  const double width = end - start;
  const double a = -((n + 4) * end - (n + 1) * start) / (std::pow(end, n + 2) * std::pow(width, 2));
  const double b = ((n + 3) * end - (n + 1) * start) / (std::pow(end, n + 2) * std::pow(width, 3));
  return {static_cast<float>(a), static_cast<float>(b),
          static_cast<float>(at_end - a * std::pow(width, 3) / 3 - b * std::pow(width, 4) / 4)};
}

}  // namespace

double Nonbonded::ewald_coefficient() const {
  double low = 0;
  for (double step = 8; step > 1e-14; step /= 2) low += std::erfc(low + step) > ewald_tolerance ? step : 0;
  return low / coulomb_cutoff;
}

PairConstants::PairConstants(const Nonbonded& settings)
    : coulomb_factor(static_cast<float>(coulomb_constant / settings.permittivity)),
      coulomb_reach(static_cast<float>(square(settings.coulomb_cutoff))),
      middle(coulomb_reach / 2),
      is_quick(!settings.uses_mesh || settings.ewald_tolerance >= 0.99e-5),
      modifier(settings.modifier),
      lennard_jones_reach(static_cast<float>(square(settings.lennard_jones_cutoff))),
      switch_start(static_cast<float>(settings.switch_start)),
      inverse_switch_width(static_cast<float>(1 / std::max(settings.lennard_jones_cutoff - switch_start, 1e-9))),
      dispersion(power_constants(settings, 6)),
      repulsion(power_constants(settings, 12)) {
  const double end = settings.coulomb_cutoff;
  if (!settings.uses_mesh) {
    const double ratio = settings.field_permittivity / settings.permittivity;
    const double k = (ratio == 0 ? 0.5 : (ratio - 1) / (2 * ratio + 1)) / std::pow(end, 3);
    screening_at_zero = settings.shifts_coulomb ? 1 / end + k * square(end) : 0;
    screening = {static_cast<float>(screening_at_zero - k * middle), static_cast<float>(-k)};
    screening_force = quick_force = {static_cast<float>(2 * k)};
    return;
  }
  const double beta = settings.ewald_coefficient();
  screening_at_zero = 2 * beta * std::numbers::inv_sqrtpi;
  const auto energy = [&](double r2) { return std::erf(beta * std::sqrt(r2)) / std::sqrt(r2); };
  const auto force = [&](double r2) { return (energy(r2) - screening_at_zero * std::exp(-square(beta) * r2)) / r2; };
  screening = fitted_polynomial(energy, middle, most_terms);
  screening_force = fitted_polynomial(force, middle, most_terms);
  quick_force = fitted_polynomial(force, middle, quick_terms);
  if (settings.shifts_coulomb) coulomb_shift = static_cast<float>(std::erfc(beta * end) / end);
}

UnitPair unit_lennard_jones(const PairConstants& constants, double distance, double c6, double c12) {
  const auto pair =
      lennard_jones_pair<double>(constants, constants.modifier, {square(distance), 1 / distance, 1}, 6 * c6, 12 * c12);
  return {pair.energy, pair.force * distance};
}

UnitPair unit_coulomb(const PairConstants& constants, double distance) {
  const auto pair = coulomb_pair<PairConstants::most_terms, double>(constants, {square(distance), 1 / distance, 1});
  return {constants.coulomb_factor * pair.energy, constants.coulomb_factor * pair.force * distance};
}

}  // namespace druse::molecular
