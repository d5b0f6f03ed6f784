#pragma once

#include <array>
#include <cstdint>

#include "base/algebra.hpp"

namespace druse::molecular {

/// How Lennard-Jones's potential ends.
enum class Modifier : std::uint8_t { shift, none, force_switch, potential_switch };

/// How the non-bonded terms are cut off and completed. The defaults are GROMACS's.
struct Nonbonded {
  double lennard_jones_cutoff = 1;
  Modifier modifier = Modifier::shift;
  double switch_start = 0;
  bool corrects_energy = false, corrects_pressure = false, corrects_repulsion = false;

  double coulomb_cutoff = 1;
  bool shifts_coulomb = true;
  double permittivity = 1;
  double field_permittivity = 1;  ///< beyond the cut-off, without a mesh; 0 stands for infinity

  bool uses_mesh = false;
  double ewald_tolerance = 1e-5;
  double mesh_spacing = 0.12;
  IntVec3 mesh_size = IntVec3::Zero();  ///< 0 where the spacing decides
  int mesh_order = 4;

  [[nodiscard]] double cutoff() const { return std::max(lennard_jones_cutoff, coulomb_cutoff); }

  /// The beta for which erfc(beta r) is the tolerance at the cut-off.
  [[nodiscard]] double ewald_coefficient() const;
};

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

/// Of one pair, with all its coefficients 1. The slope is -dE/dr.
struct UnitPair {
  double energy, slope;
};
UnitPair unit_lennard_jones(const PairConstants& constants, double distance, double c6, double c12);
UnitPair unit_coulomb(const PairConstants& constants, double distance);

}  // namespace druse::molecular
