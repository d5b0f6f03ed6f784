#pragma once

#include <deque>

#include "engines/dft/electrons.hpp"

namespace druse {

/// What an evaluation leaves for the next.
struct Solution {
  Structure structure;
  Mat3 change = Mat3::Identity();
  std::vector<IntVec3> meshes;  ///< all that have been used, the last one last
  std::optional<PlaneWaves> density_waves;
  Field bonding;  ///< the density less that of free atoms, times the volume
  std::vector<std::unique_ptr<KPoint>> points;
  double error = 0;
  bool needs_dense_mesh = false;
};

/// The solutions of the last steps of a trajectory, from which the next is foreseen.
class SolutionHistory {
 public:
  /// Earlier ones are forgotten if their k-points differ. Orbitals are kept in single precision.
  void add(Solution solution, const BandEngine& engine);
  void clear() { steps_.clear(); }
  [[nodiscard]] const Solution* newest() const { return steps_.empty() ? nullptr : &steps_.front(); }

  /// The sum of w_k x_k for the structure and the density, and of w_k psi_k (psi_k^H psi_0) for the orbitals, whose
  /// phases and order mean nothing. There must be a newest.
  [[nodiscard]] Solution extrapolated(const BandEngine& engine) const;

  /// Exact to the last bit. The structures that are restored have the elements of `model`.
  [[nodiscard]] Document stored(const BandEngine& engine) const;
  void restore(const Document& stored, const Structure& model, const Method& method, const BandEngine& engine);

 private:
  std::deque<Solution> steps_;
};

}  // namespace druse
