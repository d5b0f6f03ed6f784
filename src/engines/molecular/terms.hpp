#pragma once

#include <array>
#include <cstdint>

// What kernels need of a topology. This is C++17.
namespace druse::molecular {

/// The parts that the energy is reported in.
enum class Term : std::uint8_t {
  bond,
  quartic_bond,
  spring,
  angle,
  cosine_angle,
  urey_bradley,
  proper,
  ryckaert_bellemans,
  fourier,
  improper,
  periodic_improper,
  cmap,
  lennard_jones_14,
  coulomb_14,
  lennard_jones,
  dispersion_correction,
  coulomb,
  reciprocal,
  restraint,
};

inline constexpr int term_count = static_cast<int>(Term::restraint) + 1;

/// The formulas of listed interactions, with their parameters in order.
enum class Form : std::uint8_t {
  harmonic_bond,      ///< r0, k: k (r - r0)^2 / 2
  quartic_bond,       ///< r0, k: k (r^2 - r0^2)^2 / 4
  pair,               ///< c6, c12, q_i q_j: c12 / r^12 - c6 / r^6 + f q_i q_j / r
  harmonic_angle,     ///< a0, k: k (a - a0)^2 / 2
  cosine_angle,       ///< cos a0, k: k (cos a - cos a0)^2 / 2
  harmonic_dihedral,  ///< p0, k: k (p - p0)^2 / 2
  dihedral_series,    ///< a_0, b_0, a_1, b_1, ...: the sum of a_n cos(n p) + b_n sin(n p)
  correction_map,     ///< the index of a map over the two dihedrals of five atoms
};

constexpr int atoms_of(Form form) {
  return form <= Form::pair ? 2 : (form <= Form::cosine_angle ? 3 : (form <= Form::dihedral_series ? 4 : 5));
}

/// site = i + a r_ij + b r_ik + c (r_ij x r_ik)
struct VirtualSite {
  int site, i, j, k;
  float a, b, c;
};

inline constexpr float half_turn = 3.14159265F;  // NOLINT(modernize-use-std-numbers)

/// A correction map's energies, and then their slopes by the second angle, by the first, and by both.
struct MapKnots {
  int size;
  const float* knots;
};

}  // namespace druse::molecular
