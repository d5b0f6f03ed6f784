#pragma once

#include <string>

#include "engines/engine.hpp"

namespace druse {

/// An evaluation with its structure, fit to be kept.
struct Observation {
  Structure structure;
  double energy = 0;
  std::vector<Vec3> forces;
  Mat3 stress = Mat3::Zero();
  bool is_rough = false;
  bool is_magnetic = false;
  std::string breakdown;

  static Observation of(const Structure& structure, const Evaluation& result) {
    return {structure,
            result.energy,
            result.forces,
            result.stress,
            result.is_rough,
            result.is_magnetic,
            std::string(result.breakdown)};
  }

  /// Valid while this lives.
  [[nodiscard]] Evaluation as_evaluation() const { return {energy, forces, stress, is_rough, is_magnetic, breakdown}; }

  [[nodiscard]] double enthalpy_per_atom(double pressure) const {
    return (energy + pressure * structure.volume()) / structure.size();
  }
};

}  // namespace druse
