#include "engines/dft/occupations.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace druse {
namespace {

using std::numbers::inv_sqrtpi;
using std::numbers::sqrt2;

constexpr double negligible_carriers = 1e-3;

double smeared_electrons(std::span<Levels* const> levels, const Smearing& smearing, double fermi_level) {
  double total = 0;
  for (const Levels* bands : levels) {
    for (const double energy : bands->energies)
      total += bands->weight * smearing.occupation((fermi_level - energy) / smearing.width);
  }
  return total;
}

/// Where the excess of electrons changes sign, by bisection. `short_of` has too few.
template <class Excess>
double balance_between(double short_of, double over, const Excess& excess) {
  for (int step = 0; step < 60; ++step) {
    const double middle = (short_of + over) / 2;
    const double left = excess(middle);
    if (std::abs(left) < 1e-12) return middle;
    (left < 0 ? short_of : over) = middle;
  }
  return (short_of + over) / 2;
}

}  // namespace

double Smearing::occupation(double x) const {
  if (std::abs(x) > (kind == Kind::fermi_dirac ? 40 : 7)) return x > 0 ? 1 : 0;
  const double shifted = x - 1 / sqrt2;
  if (kind == Kind::fermi_dirac) return 1 / (1 + std::exp(-x));
  if (kind == Kind::cold) return std::erfc(-shifted) / 2 + inv_sqrtpi / sqrt2 * std::exp(-shifted * shifted);
  return std::erfc(-x) / 2 + (kind == Kind::methfessel_paxton ? inv_sqrtpi / 2 * x * std::exp(-x * x) : 0);
}

double Smearing::entropy_term(double x) const {
  const double shifted = x - 1 / sqrt2;
  if (kind == Kind::fermi_dirac) return -std::log1p(std::exp(-std::abs(x))) - std::abs(x) * occupation(-std::abs(x));
  if (kind == Kind::cold) return inv_sqrtpi / sqrt2 * shifted * std::exp(-shifted * shifted);
  return -inv_sqrtpi / 2 * std::exp(-x * x) * (kind == Kind::methfessel_paxton ? 0.5 - x * x : 1);
}

Filling fill_levels(std::span<Levels* const> levels, double electrons, Smearing smearing, bool was_gapped) {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -lowest;
  for (const Levels* bands : levels) {
    lowest = std::min(lowest, bands->energies.minCoeff() - 40 * smearing.width);
    highest = std::max(highest, bands->energies.maxCoeff() + 40 * smearing.width);
  }
  Smearing used = smearing;
  if (smearing.kind != Smearing::Kind::fermi_dirac) used.kind = Smearing::Kind::gaussian;
  const auto excess = [&](double level) { return smeared_electrons(levels, used, level) - electrons; };
  Filling filling{balance_between(lowest, highest, excess)};

  double carriers = 0;
  for (const Levels* bands : levels) {
    for (const double energy : bands->energies)
      carriers += bands->weight / 2 * used.occupation(-std::abs(filling.fermi_level - energy) / used.width);
  }
  filling.is_gapped = carriers < (was_gapped ? 2 : 1) * negligible_carriers;
  if (used.kind != smearing.kind && !filling.is_gapped) {
    // Of several balances, the nearest to the Gaussian's.
    used = smearing;
    const double start = filling.fermi_level;
    const bool is_short = excess(start) < 0;
    double other = start;
    for (double step = used.width / 8; (excess(other) < 0) == is_short && std::abs(step) < 2 * (highest - lowest);
         step *= -1.2)
      other = start + step;
    filling.fermi_level = is_short ? balance_between(start, other, excess) : balance_between(other, start, excess);
  }
  for (Levels* bands : levels) {
    const Eigen::VectorXd depths = (filling.fermi_level - bands->energies.array()) / used.width;
    bands->occupations = depths.unaryExpr([&](double x) { return used.occupation(x); });
    for (const double x : depths) filling.entropy_term += bands->weight * used.width * used.entropy_term(x);
  }
  return filling;
}

}  // namespace druse
