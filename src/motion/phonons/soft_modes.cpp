#include "motion/phonons/soft_modes.hpp"

#include <algorithm>
#include <complex>
#include <map>
#include <numbers>
#include <ranges>
#include <utility>

#include "base/random.hpp"
#include "crystal/lattice.hpp"
#include "crystal/symmetry_finder.hpp"

namespace druse::phonons {
namespace {

constexpr double frozen_amplitude = 0.08;  // of the atom that moves most, in mean spacings
constexpr double same_frequency = 1e-3;    // THz
constexpr int longest_period = 12;         // in cells

/// The least n that makes n q a reciprocal lattice vector, or 0 if that is over `most`.
int period_of(const Vec3& q, int most) {
  for (int n = 1; n <= most; ++n) {
    if (centred(n * q).isZero(1e-6)) return n;
  }
  return 0;
}

/// The lattice vectors T with q·T whole, of which there is one in each period.
IntMat3 multiple_holding(const Vec3& q, int period, const Mat3& lattice) {
  const std::vector<IntMat3> all = sublattices(period);
  const Mat3 multiple = std::ranges::find_if(all, [&](const IntMat3& candidate) {
                          return centred(candidate.cast<double>().transpose() * q).isZero(1e-6);
                        })->cast<double>();
  return rounded(multiple * reducing_change(lattice * multiple));
}

/// The crystal with the real part of a wave, whose pattern in the home cell is given.
Structure frozen_in(const Supercell& holder, const Vec3& q, const Eigen::VectorXcd& pattern) {
  std::vector<Vec3> moves(holder.size());
  double largest = 1e-12;
  for (int atom = 0; atom < holder.size(); ++atom) {
    const auto phase = std::polar(1.0, 2 * std::numbers::pi * q.dot(holder.translation_of(atom)));
    moves[atom] = (phase * pattern.segment<3>(3 * holder.original_of(atom))).real();
    largest = std::max(largest, moves[atom].norm());
  }
  Structure structure = supercell(holder.crystal().cell, holder.multiple());
  const Mat3 scaling = frozen_amplitude * structure.mean_spacing() / largest * structure.lattice.inverse();
  for (int atom = 0; atom < holder.size(); ++atom) structure.fractional[atom] += scaling * moves[atom];
  return structure;
}

/// Mixtures of the lowest modes, which are degenerate. Their response to a push on one atom keeps the symmetry of the
/// push, so pushes along lattice directions give the special mixtures. A random one is general.
std::vector<Eigen::VectorXcd> mixtures_of(const DynamicalMatrix::Modes& modes, const Mat3& lattice) {
  const auto degenerate = (modes.frequencies.array() < modes.frequencies[0] + same_frequency).count();
  const auto response_to = [&](int atom, const Vec3& push) {
    Eigen::VectorXcd pattern = Eigen::VectorXcd::Zero(modes.motions.rows());
    for (int mode = 0; mode < degenerate; ++mode) {
      for (int axis = 0; axis < 3; ++axis)
        pattern += std::conj(modes.motions(3 * atom + axis, mode)) * push[axis] * modes.motions.col(mode);
    }
    return pattern;
  };
  const auto mobility = [&](int atom) { return modes.motions.block(3 * atom, 0, 3, degenerate).squaredNorm(); };
  int pushed = 0;
  Random random(1);
  Eigen::VectorXcd general = Eigen::VectorXcd::Zero(modes.motions.rows());
  for (int atom = 0; 3 * atom < modes.motions.rows(); ++atom) {
    if (mobility(atom) > 1.001 * mobility(pushed)) pushed = atom;
    general += std::polar(1.0, random.uniform(0, 2 * std::numbers::pi)) * response_to(atom, random.normal_vector());
  }
  std::vector<Eigen::VectorXcd> mixtures = {general};
  for (const Vec3& direction : lattice_directions(lattice, 1)) {
    const Eigen::VectorXcd pattern = response_to(pushed, direction);
    if (pattern.norm() > 1e-3 * mobility(pushed)) mixtures.push_back(pattern);
  }
  return mixtures;
}

/// One for each space group, the most symmetric first, and then their opposites, which odd terms may favour.
std::vector<Structure> distinct_distortions(const Supercell& holder, const Vec3& q,
                                            const DynamicalMatrix::Modes& modes) {
  std::map<std::pair<long, int>, Eigen::VectorXcd, std::greater<>> by_symmetry;
  for (const Eigen::VectorXcd& pattern : mixtures_of(modes, holder.crystal().cell.lattice)) {
    const FoundSymmetry found(frozen_in(holder, q, pattern), 1e-3);
    by_symmetry.try_emplace({std::ssize(found.primitive_operations()), found.space_group()}, pattern);
  }
  std::vector<Structure> structures;
  for (const double sign : {1, -1}) {
    for (const auto& [symmetry, pattern] : by_symmetry) structures.push_back(frozen_in(holder, q, sign * pattern));
  }
  return structures;
}

}  // namespace

std::vector<Distortion> distortions_of(const Supercell& supercell, const DynamicalMatrix& matrix,
                                       const Spectrum& spectrum, double noise, const Breadth& breadth) {
  if (spectrum.verdict(noise) == Verdict::stable) return {};
  const Crystal& crystal = supercell.crystal();
  const int most_cells = std::clamp(breadth.most_atoms / crystal.cell.size(), 1, longest_period);
  // The softest wave need not fit any cell, but one near it may.
  std::vector<Sample> near_softest;
  for (int period = 1; period <= most_cells; ++period) {
    const Vec3 q = (period * spectrum.softest().q).array().round() / period;
    near_softest.push_back({q, 0, matrix.frequencies(q)});
  }
  // By the gain in a double well, which grows with the frequency, against the size of the cell.
  std::map<long, std::pair<const Sample*, int>> promising;
  for (const auto* samples :
       {&spectrum.commensurate, &spectrum.along_path, &spectrum.on_mesh, &std::as_const(near_softest)}) {
    for (const Sample& sample : *samples) {
      const int period = period_of(sample.q, most_cells);
      if (period == 0 || sample.frequencies[0] >= -noise) continue;
      const double promise = sample.frequencies[0] / std::sqrt(period);
      promising.try_emplace(std::lround(promise / same_frequency), &sample, period);
    }
  }
  std::vector<Distortion> distortions;
  for (int tried = 0; const auto& [sample, period] : promising | std::views::values) {
    if (++tried > breadth.wave_vectors) break;
    const Supercell holder(crystal, multiple_holding(sample->q, period, crystal.cell.lattice));
    std::vector<Structure> structures = distinct_distortions(holder, sample->q, matrix.modes(sample->q));
    structures.resize(std::min<std::size_t>(structures.size(), breadth.directions));
    for (Structure& structure : structures) distortions.push_back({std::move(structure), sample->q});
  }
  return distortions;
}

}  // namespace druse::phonons
