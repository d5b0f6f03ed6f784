#include "crystal/fingerprint.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "crystal/neighbours.hpp"

namespace druse {
namespace {

// In mean spacings. The range takes in about 200 neighbours.
constexpr int sample_count = 72;
constexpr double sample_step = 0.05;
constexpr double smearing = 0.045;

// Distances go first into a finer histogram, which is then smeared by a Gaussian.
constexpr int fine = 3;
constexpr int smearing_reach = 9;
constexpr int bin_count = sample_count * fine + 2 * smearing_reach + 2;

}  // namespace

Fingerprint Fingerprint::of(const Structure& structure, const Symmetry* symmetry) {
  const double spacing = structure.mean_spacing();
  const double bins_per_angstrom = fine / (sample_step * spacing);
  NeighbourList list(NeighbourList::Listing::each_pair_once, 0);
  list.update(structure, (sample_count * fine + smearing_reach) / bins_per_angstrom, symmetry);
  const int species = list.species_count();
  const auto pair_index = [](int a, int b) { return b * (b + 1) / 2 + a; };

  std::vector<std::array<double, bin_count>> histograms(pair_index(0, species));
  list.for_each_pair([&](int i, int j, const Vec3& vector, double weight) {
    const double r = vector.norm() * bins_per_angstrom;
    const int bin = static_cast<int>(r);
    const double height = weight / std::max(r * r, 1.0);
    auto& histogram = histograms[pair_index(list.species_of(i), list.species_of(j))];
    histogram[smearing_reach + bin] += height * (bin + 1 - r);
    histogram[smearing_reach + bin + 1] += height * (r - bin);
  });

  std::array<double, 2 * smearing_reach + 1> gaussian{};
  const double width = smearing * fine / sample_step;
  for (int k = -smearing_reach; k <= smearing_reach; ++k) {
    gaussian[k + smearing_reach] = std::exp(-square(k / width) / 2) / (width * std::sqrt(2 * std::numbers::pi));
  }

  const Composition composition = structure.composition();
  const double volume_in_bins = structure.volume() * std::pow(bins_per_angstrom, 3);
  Fingerprint fingerprint;
  for (int b = 0; b < species; ++b) {
    for (int a = 0; a <= b; ++a) {
      const double pairs =
          (a == b ? 0.5 : 1.0) * composition.counts.at(list.species()[a]) * composition.counts.at(list.species()[b]);
      const auto& histogram = histograms[pair_index(a, b)];
      for (int point = 0; point < sample_count; ++point) {
        double smeared = 0;
        for (int k = 0; k <= 2 * smearing_reach; ++k) smeared += gaussian[k] * histogram[point * fine + k];
        const double g = smeared * volume_in_bins / (4 * std::numbers::pi * pairs);
        fingerprint.values.push_back(static_cast<float>(std::sqrt(pairs) * (g - 1)));
      }
    }
  }
  Eigen::Map<Eigen::VectorXf>(fingerprint.values.data(), std::ssize(fingerprint.values)).normalize();
  return fingerprint;
}

double distance(const Fingerprint& a, const Fingerprint& b) {
  if (a.values.size() != b.values.size()) return 1;
  // For unit vectors (1 - cos) / 2 = |a - b|^2 / 4, which keeps its digits near zero.
  using View = Eigen::Map<const Eigen::VectorXf>;
  const auto size = std::ssize(a.values);
  return (View(a.values.data(), size) - View(b.values.data(), size)).squaredNorm() / 4;
}

}  // namespace druse
