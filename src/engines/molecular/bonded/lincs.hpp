#pragma once

#include <span>

#include "base/point.hpp"
#include "engines/molecular/topology.hpp"

namespace druse::molecular {

struct LincsSettings {
  int order = 4;       ///< of the series for the inverse matrix
  int iterations = 1;  ///< of the correction for turning
};

/// Holds bonds at their lengths (Hess et al., J. Comput. Chem. 18, 1463). With B the present directions, and
/// S B M^-1 B^T S = 1 - A, the multipliers are S (1 + A + A^2 + ...) S times the errors.
class Lincs {
 public:
  /// No other constraint may share an atom with these.
  Lincs(std::span<const Constraint> constraints, std::span<const float> inverse_masses, const LincsSettings& settings);

  /// Corrects the velocities so that the lengths are right after that time.
  void constrain(const Point* positions, Point* velocities, float time);

 private:
  struct Bond {
    int first, second;
    float length, scale, first_weight, second_weight;
    int end_of_couplings;
  };

  struct Coupling {
    int other;
    float factor, value;
  };

  void correct(Point* velocities, float time);

  LincsSettings settings_;
  std::vector<Bond> bonds_;
  std::vector<Coupling> couplings_;
  Points present_, directions_;
  std::vector<float> term_, next_term_, solution_;
};

}  // namespace druse::molecular
