#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace druse {

struct Smearing {
  enum class Kind : std::uint8_t { none, gaussian, cold, methfessel_paxton, fermi_dirac };
  static constexpr std::array<std::string_view, 5> names = {"none", "gaussian", "cold", "methfessel-paxton",
                                                            "fermi-dirac"};

  Kind kind;
  double width;

  /// Of a level x widths below the Fermi level.
  [[nodiscard]] double occupation(double x) const;

  /// That level's part of -TS, in widths.
  [[nodiscard]] double entropy_term(double x) const;
};

/// The bands of one k-point and spin.
struct Levels {
  double weight = 0;  ///< the electrons in a full band
  Eigen::VectorXd energies;
  Eigen::VectorXd occupations;  ///< 1 is full
};

struct Filling {
  double fermi_level = 0;
  double entropy_term = 0;  ///< -TS
  bool is_gapped = false;
};

/// Sets the occupations, under a smearing other than none.
///
/// Cold and Methfessel-Paxton occupations overshoot, so in an insulator they balance only with the Fermi level at a
/// band edge, which spoils the energy. Where a Gaussian would lift next to no electrons over a gap, it is used instead.
/// `was_gapped` makes the choice stick during an SCF.
Filling fill_levels(std::span<Levels* const> levels, double electrons, Smearing smearing, bool was_gapped);

}  // namespace druse
