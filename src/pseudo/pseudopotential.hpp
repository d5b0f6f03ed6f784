#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "crystal/element.hpp"
#include "pseudo/functional.hpp"

// Everything here is in Hartree atomic units.
namespace druse {

inline constexpr int highest_l = 3;

enum class Accuracy : std::uint8_t { coarse, medium, fine };

inline constexpr std::array<std::string_view, 3> accuracy_names = {"coarse", "medium", "fine"};

struct RadialGrid {
  Eigen::ArrayXd r;
  Eigen::ArrayXd weights;  ///< the integral of f is (weights * f).sum()
};

/// Simpson's rule for unit steps. An odd interval at the end gets the parabola through the last three points.
Eigen::ArrayXd simpson_weights(int points);

/// f(r) Y_lm, for all m.
struct Shell {
  int l;
  Eigen::ArrayXd r_times_f;
  double weight;      ///< of a projector, its strength; of an orbital, its electrons
  std::string label;  ///< of an orbital, such as 3S
};

/// A norm-conserving pseudopotential: V = local(r) + sum |projector> strength <projector|.
struct Pseudopotential {
  Element element;
  double valence = 0;
  std::string functional;  ///< one of functional_names, or what the file calls another
  std::string source;      ///< for messages
  RadialGrid grid;

  /// r local(r) + valence erf(r), which dies away.
  Eigen::ArrayXd short_range;
  std::vector<Shell> projectors;

  /// Each as 4 pi r^2 n(r). The first is empty without a core correction.
  Eigen::ArrayXd core_density, valence_density;

  /// Of the free atom. They start the orbitals of a crystal, and tell the cut-off.
  std::vector<Shell> orbitals;

  /// For each Accuracy, if its makers give them.
  std::optional<std::array<double, 3>> hinted_cutoffs;

  /// Adds sum |f_i> coupling_ij <f_j| as projectors that are not coupled.
  void add_projectors(int l, const std::vector<Eigen::ArrayXd>& r_times_f, const Eigen::MatrixXd& coupling);
};

/// Takes an orbital smoothly to zero before its grid ends, where a step would add short waves.
inline Eigen::ArrayXd orbital_window(const Eigen::ArrayXd& r) { return (-(r / 8).pow(8).min(200)).exp(); }

/// The hint, or else the cut-off at which the orbitals have decayed enough in reciprocal space.
double cutoff_for(const Pseudopotential& pseudo, Accuracy accuracy);

}  // namespace druse
