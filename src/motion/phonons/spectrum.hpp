#pragma once

#include <cstdint>
#include <optional>

#include "base/team.hpp"
#include "motion/phonons/band_path.hpp"
#include "motion/phonons/dynamical_matrix.hpp"

namespace druse::phonons {

/// The frequencies at one wave vector.
struct Sample {
  Vec3 q;
  double weight = 0;  ///< on a mesh, its share of the zone
  Eigen::VectorXd frequencies;

  [[nodiscard]] bool is_at_gamma() const { return centred(q).isZero(1e-9); }
};

enum class Verdict : std::uint8_t {
  stable,
  doubtful,  ///< only interpolated frequencies are imaginary
  unstable
};

std::string_view name_of(Verdict verdict);

/// The frequencies along a path, on a mesh, and where the supercell gives them without interpolation.
struct Spectrum {
  std::vector<PathPoint> path;
  IntVec3 divisions;
  std::vector<Sample> along_path, on_mesh, commensurate;
  bool is_exact_everywhere;

  /// The spacing is the mesh's longest step, in 1/Å. By default, the more atoms the fewer points.
  Spectrum(const Supercell& supercell, const DynamicalMatrix& matrix, std::optional<double> spacing, Team& team);

  /// Where the lowest frequency is.
  [[nodiscard]] const Sample& softest() const;
  [[nodiscard]] double lowest() const { return softest().frequencies[0]; }
  [[nodiscard]] double highest() const;

  /// Imaginary frequencies up to `noise` THz do not count.
  [[nodiscard]] Verdict verdict(double noise) const;
};

struct DensityOfStates {
  std::vector<double> frequencies;
  std::vector<double> states;  ///< for each THz and atom, so that the integral is 3
};

/// Broadened by a Gaussian, whose deviation is a hundredth of the range.
DensityOfStates density_of_states(std::span<const Sample> mesh);

}  // namespace druse::phonons
