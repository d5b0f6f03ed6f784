#pragma once

#include "pseudo/form_factor.hpp"
#include "waves/band_engine.hpp"

namespace druse {

/// The projectors or the orbitals of a species in reciprocal space: shape(q) = g(q) q^l Y_lm(q) / sqrt(volume).
class ShellTable {
 public:
  ShellTable(const RadialGrid& grid, std::span<const Shell> shells, double highest_q);

  /// With every m counted.
  [[nodiscard]] int size() const { return static_cast<int>(weights_.size()); }

  [[nodiscard]] ProjectorSet on(const PlaneWaves& waves, double volume, const std::vector<Vec3>& positions,
                                Team& team) const;

  /// dE/d(strain), from dE/d(shape).
  [[nodiscard]] Mat3 virial(const PlaneWaves& waves, double volume, const Eigen::MatrixXd& by_shape, Team& team) const;

 private:
  std::vector<std::pair<int, FormFactor>> shells_;  ///< with their l
  std::vector<double> weights_;
  int even_shapes_ = 0;
  int top_l_ = 0;
};

}  // namespace druse
