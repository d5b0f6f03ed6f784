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

  Fixed* forces;  ///< [atom][axis]
  Fixed* tally;
};

struct BoxVectors {
  Float4 a, b, c;
};

/// A warp takes all pairs of two clusters in `split` turns.
template <int Width>
struct Tile {
  static constexpr int size = Width == 128 ? 16 : 8;
  static constexpr int split = size * size / Width;
  static_assert(size * size == split * Width && size % split == 0);
};

constexpr int cluster_size_for(int width) {
  return width == 32 ? Tile<32>::size : (width == 64 ? Tile<64>::size : Tile<128>::size);
}

struct alignas(16) Slot {
  int atom;  ///< for a spare slot, ~ of the one that it lies on
  int kind;
  int span;   ///< how far the numbers of the atoms that it excludes may be from its own
  int turns;  ///< into the brick: three numbers of 10 bits, from -512
};

/// An item is a slot.
struct PlaceClusters {
  using Runs = PerThread;

  BoxVectors box;
  const Slot* slots;
  const Float4* positions;
  const float* charges;
  Float4* clusters;
};

/// Rows of equal room. A partner is a real cluster, with the index of its shift from bit 24 on.
struct Partners {
  static constexpr int shift_bit = 24;

  unsigned* entries;
  int* counts;
  int room;
};

/// Real clusters or their images, as in ClusterGrid.
struct ColumnBounds {
  Float4 low, high;
  int first, end, shift;
};

/// Finds the partners whose bounds are within reach. A count may pass the room.
struct SearchClusters {
  using Runs = PerWarp;

  const ColumnBounds* columns;
  int column_count;
  const Float4* bounds;  ///< low and high, for each real cluster
  const Float4* shifts;  ///< in lattice vectors
  BoxVectors box;
  float reach;
  Partners found;
};

/// Keeps those with an atom within reach. `to` may be `from`.
struct PruneClusters {
  using Runs = PerWarp;

  const Float4* clusters;
  const Float4* shifts;
  BoxVectors box;
  float reach;
  Partners from, to;
};

template <bool IsGeneral>
struct ClusterForces {
  using Runs = PerWarp;

  molecular::PairConstants constants;
  const Float4* clusters;
  const Slot* slots;
  const Float4* shifts;
  BoxVectors box;
  Partners partners;
  const float* coefficients;  ///< [kind][kind]: 6 c6 and 12 c12
  int kinds;
  const std::size_t* exclusion_starts;
  const int* exclusions;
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

  Fixed* sums;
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

/// Spreads the charges if `charges` is not null, and else adds the forces of the potential. Four lanes take an atom,
/// and share out its points along x.
struct InterpolateMesh {
  using Runs = PerWarp;
  static constexpr int lanes_for_an_atom = 4;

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

struct KickAtoms {
  using Runs = PerThread;

  float time;
  const float* inverse_masses;
  const Float4* forces;
  Float4* velocities;
  const Fixed* fault;
};

struct DriftAtoms {
  using Runs = PerThread;

  float time, fastest;  ///< the second is a squared velocity along an axis
  const Float4* velocities;
  Float4* positions;
  Fixed step;
  Fixed* fault;
};

struct SettleWaters {
  using Runs = PerThread;

  molecular::WaterShape shape;
  const int* oxygens;
  float time;
  const Float4* positions;
  Float4* velocities;
  const Fixed* fault;
};

/// An item is a network.
struct SolveLincs {
  using Runs = PerBlock;

  const molecular::LincsView<Float4>* networks;
  float time;
  const Float4* positions;
  Float4* velocities;
  const Fixed* fault;
  int shared_bytes = 0;
};

}  // namespace druse::gpu
