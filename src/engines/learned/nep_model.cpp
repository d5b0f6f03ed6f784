#include "engines/learned/nep_model.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/units.hpp"
#include "engines/learned/nep_kernels.hpp"

namespace druse {
namespace {

struct SpherePoint {
  std::vector<double> harmonics;
  double weight;
};

/// Fejér's rule in cos(theta) and equal steps in phi, exact for polynomials up to this degree.
std::vector<SpherePoint> sphere_rule(int degree, int top_l) {
  const int count = degree + 2;
  std::vector<SpherePoint> points;
  for (int ring = 0; ring < count; ++ring) {
    const double theta = std::numbers::pi * (ring + 0.5) / count;
    double weight = 1;
    for (int j = 1; j <= count / 2; ++j) weight -= 2 * std::cos(2 * j * theta) / (4 * j * j - 1);
    for (int step = 0; step < count; ++step) {
      const double phi = 2 * std::numbers::pi * step / count;
      const Vec3 direction(std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi), std::cos(theta));
      points.push_back({harmonics_at(direction, top_l), 4 * std::numbers::pi * weight / square(count)});
    }
  }
  return points;
}

}  // namespace

Invariant Invariant::triple_of(std::array<int, 3> degrees) {
  const auto [l1, l2, l3] = degrees;
  const auto points = sphere_rule(l1 + l2 + l3, l3);
  const auto gaunt = [&](const std::array<int, 3>& index) {
    double integral = 0;
    for (const auto& [y, weight] : points) integral += weight * y[index[0]] * y[index[1]] * y[index[2]];
    return integral;
  };
  // Gaunt's integral is the 3j symbol times size * (l1 l2 l3; 0 0 0), whose sign is (-1)^((l1 + l2 + l3) / 2).
  const double size = std::sqrt((2 * l1 + 1) * (2 * l2 + 1) * (2 * l3 + 1) / (4 * std::numbers::pi));
  const double on_axis = gaunt({harmonic_index(l1, 0), harmonic_index(l2, 0), harmonic_index(l3, 0)});
  const double ratio = ((l1 + l2 + l3) % 4 == 0 ? 1 : -1) * std::sqrt(size * on_axis);

  Invariant invariant{Kind::triple, l3, {}};
  for (int a = harmonic_index(l1, 0); a < harmonic_index(l1 + 1, 0); ++a) {
    for (int b = harmonic_index(l2, 0); b < harmonic_index(l2 + 1, 0); ++b) {
      for (int c = harmonic_index(l3, 0); c < harmonic_index(l3 + 1, 0); ++c) {
        std::array index = {a, b, c};
        const double weight = gaunt(index) / ratio;
        if (std::abs(weight) < 1e-10) continue;
        std::ranges::sort(index);
        const auto same = std::ranges::find(invariant.couplings, index, &Coupling::harmonics);
        (same == invariant.couplings.end() ? invariant.couplings.emplace_back(index, 0.0) : *same).weight += weight;
      }
    }
  }
  return invariant;
}

CoreRepulsion CoreRepulsion::between(Element a, Element b, double inner, double outer,
                                     const std::array<double, 8>& screening) {
  constexpr double screening_length = 1 / 2.134563;  // Å
  CoreRepulsion core{inner, outer};
  for (std::size_t i = 0; i < 4; ++i) {
    core.strengths[i] = screening[2 * i] * units::coulomb * a.number() * b.number();
    core.decay_rates[i] =
        screening[2 * i + 1] * (std::pow(a.number(), 0.23) + std::pow(b.number(), 0.23)) / screening_length;
  }
  return core;
}

double NepModel::reach() const {
  double furthest = 0;
  for (const NepPair& pair : pairs) furthest = std::max({furthest, pair.radial_cutoff, pair.core.outer});
  return furthest;
}

}  // namespace druse
