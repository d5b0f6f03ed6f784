#pragma once

#include <array>
#include <map>
#include <span>

#include "base/point.hpp"
#include "engines/molecular/nonbonded.hpp"
#include "engines/molecular/topology.hpp"

namespace druse::molecular {

/// How far the two lists reach, and for how many steps each is used.
struct ListPlan {
  double inner_reach = 0, outer_reach = 0;
  int inner_steps = 1, outer_steps = 1;
};

/// What pairs that are missing from the lists may do.
struct ListTolerance {
  double drift = 0.005;   ///< kJ/mol for each atom and ps
  double pressure = 0.5;  ///< bar; no limit if it is negative
};

/// How a kind of list is made. Costs are in units of the forces' time for each nm^3 of a list's reach.
struct ListKind {
  int pairs_in_an_entry;
  double pruning_cost, searching_cost;  ///< for each nm^3 of the outer list
  double sorting_cost;                  ///< for each cubed size of a cluster
  std::array<int, 12> lifetimes;        ///< to choose from, in steps
};

inline constexpr ListKind host_lists{16, 0.2, 1, 120, {1, 2, 4, 6, 8, 12, 16, 24, 36, 48, 72, 96}};

/// A search takes the atoms to the host, and so is best done in a step that does that anyway.
inline constexpr ListKind device_lists{8, 0.4, 5, 10'000, {1, 2, 4, 5, 8, 10, 20, 25, 40, 50, 100, 200}};

/// Finds the cheapest lists within a tolerance. Atoms are taken to fly freely, but for their constraints, and errors
/// of opposite sign not to cancel (Páll and Hess, Comput. Phys. Commun. 184, 2641).
class ListPlanner {
 public:
  ListPlanner(const Topology& topology, const Nonbonded& nonbonded, const ListTolerance& tolerance, double timestep,
              const ListKind& kind);

  /// The density is that of atoms around an atom, in 1/nm^3.
  const ListPlan& plan_for(double temperature, double density);

 private:
  /// Atoms that move alike: with a rigid group, and on an arm about its centre.
  struct Mover {
    double inverse_mass, group_inverse_mass, arm;
    double charge = 0;          ///< the sum of |q|, over the count of all atoms
    std::vector<double> kinds;  ///< as shares of all atoms
  };

  [[nodiscard]] double excess(double reach, int steps, double thermal_energy, double density) const;
  [[nodiscard]] double reach_for(int steps, double thermal_energy, double density) const;

  Nonbonded nonbonded_;
  PairConstants constants_;
  ListTolerance tolerance_;
  double timestep_;
  ListKind kind_;
  std::vector<Mover> movers_;
  std::vector<LennardJones> mean_coefficients_;  ///< between movers, with their shares
  std::map<std::pair<int, int>, ListPlan> plans_;
};

/// The mean, over the atoms, of the density in cells of about that edge.
double local_density(std::span<const Point> positions, const Mat3& box, double edge);

}  // namespace druse::molecular
