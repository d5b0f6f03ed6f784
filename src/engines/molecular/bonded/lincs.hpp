#pragma once

#include <span>

#include "base/point.hpp"
#include "engines/molecular/bonded/constraint_data.hpp"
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

  /// Calls place(pointer, values) for each array.
  template <class Vector, class Place>
  LincsView<Vector> view(const Place& place) {
    LincsView<Vector> net{static_cast<int>(bonds_.size()), static_cast<int>(atoms_.size()), settings_.order,
                          settings_.iterations};
    place(net.bonds, bonds_);
    place(net.couplings, couplings_);
    place(net.atoms, atoms_);
    place(net.links, links_);
    place(net.values, values_);
    place(net.directions, directions_);
    place(net.terms, terms_);
    return net;
  }

 private:
  LincsSettings settings_;
  std::vector<LincsBond> bonds_;
  std::vector<LincsCoupling> couplings_;
  std::vector<LincsAtom> atoms_;
  std::vector<LincsLink> links_;
  Points directions_;
  std::vector<float> values_, terms_;
};

}  // namespace druse::molecular
