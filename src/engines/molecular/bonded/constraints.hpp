#pragma once

#include "base/team.hpp"
#include "engines/molecular/bonded/lincs.hpp"
#include "engines/molecular/bonded/settle.hpp"

namespace druse::molecular {

/// All rigid waters and fixed lengths of a system. Molecules must be whole.
class Constraints {
 public:
  /// Without masses, all atoms count alike, as suits a minimisation.
  Constraints(const Topology& topology, const LincsSettings& settings, bool has_masses, Team& team);

  [[nodiscard]] const std::vector<WaterSet>& waters() const { return waters_; }
  [[nodiscard]] const std::vector<Lincs>& networks() const { return networks_; }

  /// Corrects the velocities along the present bonds, so that all lengths are right after that time.
  void constrain(const Points& positions, Points& velocities, double time);

  /// Moves the atoms to where the lengths are right.
  void restore(Points& positions);

  /// For each atom, the velocity of the centre of mass of all that it is rigidly tied to.
  void find_centre_velocities(const Points& velocities, Points& centres) const;

 private:
  struct WaterRun {
    int set, first, end;
  };

  Team& team_;
  std::vector<WaterSet> waters_;
  std::vector<WaterRun> runs_;
  std::vector<Lincs> networks_;
  std::vector<int> leaders_;   ///< the first atom of those that each is tied to
  std::vector<float> shares_;  ///< of their mass
};

}  // namespace druse::molecular
