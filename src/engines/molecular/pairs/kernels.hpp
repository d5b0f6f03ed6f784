#pragma once

#include "engines/molecular/nonbonded.hpp"
#include "engines/molecular/pairs/cluster.hpp"
#include "engines/molecular/pairs/pair_list.hpp"

namespace druse::molecular {

/// Adds the rows of `from` to `to`, with only those partners that have a mask or an atom within reach. Masks stay
/// where they are.
void prune_list(const PairList& from, const Cluster* clusters, int far, float reach, PairList& to);

/// 6 c6 and 12 c12 between one kind of atom and the four of a cluster.
struct alignas(32) PairCoefficients {
  Point dispersion, repulsion;
};

struct PairJob {
  const PairConstants& constants;
  const PairList& list;
  const PairMask* masks;
  const Cluster* clusters;
  const int* kinds;  ///< in each real slot
  const PairCoefficients* coefficients;
  const int* patterns;  ///< for each cluster, where its coefficients start
  Cluster* forces;
};

/// Adds the forces, and the energies unless they are null.
void add_pair_forces(const PairJob& job, Energies* energies);

}  // namespace druse::molecular
