#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "base/settings.hpp"
#include "engines/engine.hpp"

namespace druse {

/// When a relaxation is done. What is not set follows from the engine.
struct Convergence {
  std::optional<double> force_tolerance;   ///< eV/Å
  std::optional<double> stress_tolerance;  ///< GPa
  int max_evaluations = 0;

  void declare(Settings& settings);
};

struct RelaxOptions {
  double pressure = 0;  ///< eV/Å^3
  bool is_cell_fixed = false;
  Convergence convergence;

  /// Enthalpies per atom. The relaxation ends early once it will evidently stay above the first, and skips its last
  /// phase, at full accuracy, if it comes to rest above the second.
  double give_up_above = std::numeric_limits<double>::infinity();
  double finish_below = std::numeric_limits<double>::infinity();

  /// Whether the structure is already near its minimum, so that rough evaluations would only lead it astray.
  bool is_nearly_relaxed = false;

  /// From curvature_of(), or empty.
  Eigen::MatrixXd curvature;

  /// Is told of each step of a dear engine.
  std::function<void(const Structure&, std::string_view)> report;
};

enum class Outcome : std::uint8_t {
  converged,
  rough,      ///< at rest to a few meV/atom, above `finish_below`
  abandoned,  ///< on its way to somewhere above `give_up_above`
  unconverged,
  broke_down,  ///< the potential collapsed, the cell flattened or flew apart, or a number was not finite
};

struct Relaxed {
  Structure structure;
  Evaluation evaluation;
  double enthalpy = 0;  ///< E + PV, of the whole cell
  int evaluations = 0;
  Outcome outcome = Outcome::unconverged;
  std::string cause;  ///< if it did not converge

  [[nodiscard]] double enthalpy_per_atom() const { return enthalpy / structure.size(); }
};

/// Minimises the enthalpy over the positions and the cell, keeping the symmetry, which the structure must have exactly.
/// An engine that relaxes by itself does that instead, and may lose the symmetry.
Relaxed relax(Engine& engine, const Structure& structure, const Symmetry& symmetry, const RelaxOptions& options);

}  // namespace druse
