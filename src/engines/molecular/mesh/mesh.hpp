#pragma once

#include <cstdlib>
#include <memory>

#include "engines/molecular/mesh/splines.hpp"
#include "engines/molecular/pairs/pair_forces.hpp"
#include "waves/line_plan.hpp"

namespace druse::molecular {

/// Point (x, y, z) is at z * plane + y * row + x. Each axis goes on past its end for as far as a spline reaches.
struct MeshLayout {
  IntVec3 size;
  int order;
  std::ptrdiff_t row, plane;

  MeshLayout(const IntVec3& points, int spline_order);
  [[nodiscard]] int planes() const { return size.z() + order - 1; }
};

/// The charges that one thread has spread.
struct ChargeMesh {
  std::unique_ptr<float, decltype(&std::free)> values;  ///< from calloc, so that planes out of its reach take no memory
  std::vector<std::uint8_t> has_atoms;                  ///< whether any starts in a plane
  std::vector<std::uint8_t> is_used;
};

/// All that the kernels work on.
struct MeshState {
  MeshLayout layout;
  Splines splines;
  std::array<LinePlan<float>, 3> plans;
  std::array<AlignedVector<float>, 3> frequencies, inverse_moduli;
  double beta, coulomb_factor;

  Mat3 box = Mat3::Zero();
  Eigen::Matrix3f reciprocal;  ///< rows give the fractional coordinates
  bool has_influence = false;
  std::vector<ChargeMesh> charges;
  AlignedVector<float> spectrum, influence, potential;
};

void spread_charges(MeshState& mesh, int piece, std::span<const Cluster> clusters);
void add_mesh_forces(const MeshState& mesh, std::span<const Cluster> clusters, Cluster* forces);

/// Turns the charges into the potential, and leaves them zero. The tally may be null.
void convolve(MeshState& mesh, Team& team, Tally* tally);

/// Smooth particle mesh Ewald (Essmann et al., J. Chem. Phys. 103, 8577):
///   E = f / (2 pi V) sum_m exp(-(pi m / beta)^2) / m^2 |S(m)|^2 - pi f Q^2 / (2 V beta^2).
class Mesh {
 public:
  Mesh(const Nonbonded& nonbonded, const Mat3& box, double total_charge, Team& team);

  [[nodiscard]] const IntVec3& size() const { return state_.layout.size; }

  [[nodiscard]] const MeshState& state() const { return state_; }

  void set_box(const Mat3& box);
  void spread(int piece, std::span<const Cluster> clusters) { spread_charges(state_, piece, clusters); }
  void solve(Detail detail, Tally& tally);
  void add_background(Tally& tally) const;
  void add_forces(std::span<const Cluster> clusters, Cluster* forces) const {
    add_mesh_forces(state_, clusters, forces);
  }

 private:
  MeshState state_;
  double total_charge_;
  Team& team_;
};

/// As GROMACS chooses it. A size that is given is raised only if it has a prime factor over 13.
IntVec3 mesh_size_for(const Nonbonded& nonbonded, const Mat3& box);

}  // namespace druse::molecular
