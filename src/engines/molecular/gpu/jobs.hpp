#pragma once

#include "engines/molecular/bonded/constraint_data.hpp"
#include "engines/molecular/mesh/splines.hpp"
#include "engines/molecular/pair_constants.hpp"
#include "engines/molecular/terms.hpp"
#include "gpu/device.hpp"

// The kernels of molecular dynamics.
namespace druse::gpu {

/// The host's Point.
struct alignas(16) Float4 {
  float x, y, z, w;
};

/// Sums are in fixed point, so that the order of their parts does not matter.
using Fixed = unsigned long long;
inline constexpr float fixed_unit = 0x1p24F;

/// Where kernels add up. The tally has the energies by term and then the virial, and is null if they are not wanted.
/// A second such row takes the huge parts that overlapping atoms give, in a coarse unit.
struct Sums {
  static constexpr int tally_size = molecular::term_count + 9;
  static constexpr float coarse_unit = 0x1p36F;

  Fixed* forces;     ///< [axis][slot], so that neighbours in space are neighbours in memory
  const int* slots;  ///< of the atoms
  int stride;
  Fixed* tally;
};

struct BoxVectors {
  Float4 a, b, c;
};

/// A warp looks at all pairs of two clusters in `split` turns.
template <int Width>
struct Tile {
  static constexpr int size = Width == 128 ? 16 : 8;
  static constexpr int split = size * size / Width;
  static_assert(size * size == split * Width && size % split == 0);
};

constexpr int cluster_size_for(int width) {
  return width == 32 ? Tile<32>::size : (width == 64 ? Tile<64>::size : Tile<128>::size);
}

/// An item is a slot. Those past the last atom repeat it.
struct PlaceClusters {
  using Runs = PerThread;

  BoxVectors box;
  const int* atoms;     ///< in the slots
  const Float4* turns;  ///< these four are by atom; the turns take it into the brick
  const Float4* positions;
  const float* charges;
  const int* kinds;
  Float4* clusters;  ///< with the charge last
  int* cluster_kinds;
};

/// For each cluster, a row of equal room. A count may pass the room, and its row is then cut short.
template <class Entry>
struct Lists {
  Entry* entries;
  int* counts;
  int room;
};

struct NearCluster {
  int cluster, shift;
};

/// An atom that is near a cluster.
struct alignas(8) Partner {
  int slot;
  std::uint16_t excluded;  ///< a bit for each of the cluster's atoms
  std::uint8_t end;        ///< only those before this one count: the others are spare, or have the pair themselves
  std::uint8_t shift;
};

/// The clusters, and the lattice vectors that give their images.
struct Clusters {
  const Float4* places;
  const Float4* shifts;  ///< in units of the box
  BoxVectors box;
};

/// Real clusters or their images, as in ClusterGrid.
struct ColumnBounds {
  Float4 low, high;
  int first, end, shift;
};

/// Finds the clusters whose bounds are within reach.
struct SearchClusters {
  using Runs = PerWarp;

  const ColumnBounds* columns;
  int column_count;
  const Float4* bounds;  ///< low and high, for each real cluster
  Clusters clusters;
  float reach;
  Lists<NearCluster> found;
};

/// Of their atoms, finds those within reach.
struct ListPartners {
  using Runs = PerWarp;

  Clusters clusters;
  int atom_count;
  const int* atoms;  ///< in the slots
  const int* spans;  ///< for each atom, how far the numbers of those that it excludes may be from its own
  const std::size_t* exclusion_starts;
  const int* exclusions;
  float reach;
  Lists<NearCluster> near;
  Lists<Partner> found;
};

/// Keeps those that are within a shorter reach now.
struct PrunePartners {
  using Runs = PerWarp;

  Clusters clusters;
  float reach;
  Lists<Partner> from, to;
};

/// 6 c6 and 12 c12.
struct alignas(8) PairCoefficients {
  float dispersion, repulsion;
};

/// The first two give only forces, with the quick polynomial.
enum class PairForm : std::uint8_t { plain, force_switch, any };

/// A lane takes a partner with all of the cluster's atoms, so that its force needs no sum over lanes. So many warps
/// share out a row.
template <PairForm Form>
struct ClusterForces {
  using Runs = PerWarp;

  molecular::PairConstants constants;
  Clusters clusters;
  const int* kinds;  ///< by slot
  Lists<Partner> partners;
  int warps_for_a_row;
  const PairCoefficients* coefficients;  ///< [kind][kind]
  int kind_count;
  Sums sums;
};

/// An item is an interaction of an InteractionList.
struct ListedTerms {
  using Runs = PerThread;
  static constexpr int batch = 16;

  molecular::Form form;
  molecular::Term term;
  int parameters_each;
  const int* atoms;
  const float* parameters;
  const molecular::MapKnots* maps;
  float coulomb_factor;
  const Float4* positions;
  Sums sums;
};

struct DeviceAnchor {
  int atom;
  Float4 stiffness, fixed, fractional;
};

struct RestrainAtoms {
  using Runs = PerThread;

  const DeviceAnchor* anchors;
  BoxVectors box;
  const Float4* positions;
  Sums sums;
};

/// Without sums it places the sites, and with them it passes their forces on.
struct MoveSites {
  using Runs = PerThread;

  const molecular::VirtualSite* sites;
  Float4* positions;
  Sums sums;
};

/// Turns the sums into forces, adds any more, and leaves them zero.
struct TakeForces {
  using Runs = PerThread;

  Sums sums;
  const Float4* more;
  Float4* forces;
};

/// Point (x, y, z) is at (z * size.y + y) * size.x + x.
struct MeshShape {
  int size[3];  // NOLINT(*-avoid-c-arrays)
  int order;
  BoxVectors reciprocal;  ///< each gives a fractional coordinate
  const molecular::Splines* splines;
};

/// Spreads the charges if `charges` is not null, and else adds the forces of the potential. A square of lanes takes an
/// atom, and shares out its points along x and y. An order of 0 stands for any.
template <int Order>
struct InterpolateMesh {
  using Runs = PerWarp;
  static constexpr int side = 4;

  MeshShape mesh;
  int atoms;
  const Float4* positions;
  const float* atom_charges;
  Fixed* charges;
  const float* potential;
  Sums sums;
};

/// Leaves the sums zero.
struct TakeCharges {
  using Runs = PerThread;

  Fixed* sums;
  float* charges;
};

/// Multiplies the half spectrum by the influence function. An item is a line along x.
struct SolveMesh {
  using Runs = PerWarp;

  MeshShape mesh;
  const float* inverse_moduli;  ///< of x, then y, then z
  float factor;                 ///< f / (pi V)
  float decay;                  ///< (pi / beta)^2
  float* spectrum;
  Sums sums;
};

/// The first atom to move too far, as its step times 2^32 plus its number. Atoms then stay where they are.
inline constexpr Fixed no_fault = ~Fixed{0};

/// A rigid water, or else an atom without constraints.
struct Mover {
  int first_atom;
  int shape;  ///< -1 for the latter
};

/// A kick, and then a drift under the constraints, unless its time is 0. The first items take a network of LINCS each,
/// and the others a mover for each thread.
struct MoveAtoms {
  using Runs = PerBlock;

  const molecular::LincsView<Float4>* networks;
  int network_count;
  const Mover* movers;
  int mover_count;
  const molecular::WaterShape* shapes;
  const float* inverse_masses;
  const Float4* forces;
  Float4* velocities;
  Float4* positions;
  Fixed* fault;
  int shared_bytes;  ///< for any network's scratch space, or 0 if they use their own

  float kick_time, drift_time;
  float fastest;  ///< a squared velocity along an axis
  Fixed step;
};

}  // namespace druse::gpu
