#pragma once

#include <array>
#include <cstdint>

// Kernels include this, so it is C++17.
namespace druse::molecular {

/// How Lennard-Jones's potential ends.
enum class Modifier : std::uint8_t { shift, none, force_switch, potential_switch };

struct Nonbonded;

/// Keeps r^-12 finite for atoms that coincide.
inline constexpr float least_squared_distance = 4e-7F;

/// What the formulas of a pair need. Coulomb's energy is q_i q_j (1 / r - shift - s(r)), and excluded pairs keep only
/// the last part. With a mesh s is erf(beta r) / r, and with a reaction field it is c - k r^2.
struct PairConstants {
  static constexpr int quick_terms = 10;
  static constexpr int most_terms = 18;

  /// For the power 6 or 12, with d = r - switch_start: the force gains a d^2 + b d^3.
  struct Power {
    float a = 0, b = 0, shift = 0;
  };

  float coulomb_factor, coulomb_reach, coulomb_shift = 0;  ///< a reach is a squared cut-off
  float middle;                                            ///< the polynomials are in r^2 - middle
  std::array<float, most_terms> screening{};
  std::array<float, most_terms> screening_force{};  ///< -s'(r) / r
  std::array<float, most_terms> quick_force{};      ///< the same in quick_terms, with errors well under the mesh's
  bool is_quick;                                    ///< whether that will do
  double screening_at_zero;

  Modifier modifier;
  float lennard_jones_reach, switch_start, inverse_switch_width;
  Power dispersion, repulsion;

  explicit PairConstants(const Nonbonded& settings);
};

}  // namespace druse::molecular
