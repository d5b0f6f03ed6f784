#pragma once

#include "engines/molecular/pairs/pair_forces.hpp"
#include "formats/gromacs/gro.hpp"

namespace druse::molecular {

/// What of the reference positions follows the box when that changes.
enum class ReferenceScaling : std::uint8_t { none, all, centre };

/// E = sum over the axes of k (x - reference)^2 / 2.
class Restraints {
 public:
  /// The reference is fixed + box * fractional.
  struct Anchor {
    int atom;
    Point stiffness, fixed, fractional;
  };

  /// Each reference is taken in the image that is nearest to where its atom starts.
  Restraints(const Topology& topology, const Configuration& start, const Configuration& reference,
             ReferenceScaling scaling);

  [[nodiscard]] const std::vector<Anchor>& anchors() const { return anchors_; }
  void add_forces(const Configuration& now, std::span<Point> forces, Tally& tally) const;

 private:
  std::vector<Anchor> anchors_;
};

}  // namespace druse::molecular
