#include "motion/phonons/spectrum.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include "engines/dft/k_points.hpp"

namespace druse::phonons {
namespace {

double lowest_of(const Sample& sample) { return sample.frequencies[0]; }
double highest_of(const Sample& sample) { return sample.frequencies.maxCoeff(); }

const Sample& softest_in(std::span<const Sample> samples) { return *std::ranges::min_element(samples, {}, lowest_of); }
double highest_in(std::span<const Sample> samples) {
  return highest_of(*std::ranges::max_element(samples, {}, highest_of));
}

double usual_spacing(const Structure& cell) {
  const double points = 50'000 / std::pow(cell.size(), 1.5);
  return 2 * std::numbers::pi / std::cbrt(points * cell.volume());
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  return std::array{"stable", "doubtful", "unstable"}[static_cast<int>(verdict)];
}

Spectrum::Spectrum(const Supercell& supercell, const DynamicalMatrix& matrix, std::optional<double> spacing, Team& team)
    : path(band_path(supercell.crystal(), std::clamp(4000 / supercell.crystal().cell.size(), 30, 200))),
      is_exact_everywhere(matrix.is_exact_everywhere()) {
  const Structure& cell = supercell.crystal().cell;
  const KMesh mesh = KMesh::with_spacing(cell.lattice, spacing.value_or(usual_spacing(cell)), supercell.operations());
  divisions = mesh.divisions;
  for (const PathPoint& point : path) along_path.push_back({point.q});
  for (const auto& [q, weight] : mesh.reduced_by(supercell.operations())) on_mesh.push_back({q, weight});
  for (const Vec3& q : supercell.commensurate_wave_vectors()) commensurate.push_back({q});
  for (std::vector<Sample>* samples : {&along_path, &on_mesh, &commensurate}) {
    team.for_each(static_cast<int>(samples->size()), [&](int i) {
      Sample& sample = (*samples)[i];
      sample.frequencies = matrix.frequencies(sample.q);
      if (!sample.is_at_gamma()) return;
      // The square root makes 1e-7 THz of the rounding errors in the three translations.
      for (double& frequency : sample.frequencies) frequency = std::abs(frequency) < 1e-4 ? 0 : frequency;
    });
  }
}

const Sample& Spectrum::softest() const {
  const Sample* found = &softest_in(along_path);
  for (const Sample* other : {&softest_in(commensurate), &softest_in(on_mesh)}) {
    if (lowest_of(*other) < lowest_of(*found) - 1e-6) found = other;
  }
  return *found;
}

double Spectrum::highest() const {
  return std::max({highest_in(along_path), highest_in(on_mesh), highest_in(commensurate)});
}

Verdict Spectrum::verdict(double noise) const {
  if (lowest() >= -noise) return Verdict::stable;
  return is_exact_everywhere || lowest_of(softest_in(commensurate)) < -noise ? Verdict::unstable : Verdict::doubtful;
}

DensityOfStates density_of_states(std::span<const Sample> mesh) {
  constexpr int steps_in_deviation = 2;
  constexpr int reach = 5 * steps_in_deviation;
  const double lowest = lowest_of(softest_in(mesh));
  const double range = std::max(highest_in(mesh) - lowest, 0.01);
  const double deviation = range / 100;
  const double step = deviation / steps_in_deviation;
  DensityOfStates density;
  for (int i = -reach; i <= 100 * steps_in_deviation + reach; ++i) density.frequencies.push_back(lowest + i * step);
  density.states.resize(density.frequencies.size());
  for (const Sample& sample : mesh) {
    const double atoms = static_cast<double>(sample.frequencies.size()) / 3;
    const double height = sample.weight / atoms / (deviation * std::sqrt(2 * std::numbers::pi));
    for (const double frequency : sample.frequencies) {
      const long first = std::lround((frequency - lowest) / step);
      for (long i = first; i <= first + 2 * reach; ++i)
        density.states[i] += height * std::exp(-square((density.frequencies[i] - frequency) / deviation) / 2);
    }
  }
  return density;
}

}  // namespace druse::phonons
