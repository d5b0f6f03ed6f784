#pragma once

#include <mutex>

#include "waves/plane_waves.hpp"
#include "waves/real_transform.hpp"

namespace druse {

/// Takes real functions between a half sphere of waves and the points of a grid, in the order of LocalPotential. Waves
/// that the grid is too coarse for are left out. Several threads may use it at once.
class FourierGrid {
 public:
  FourierGrid(const PlaneWaves& waves, const IntVec3& size, Team& team);

  [[nodiscard]] const IntVec3& size() const { return size_; }
  [[nodiscard]] bool holds(int wave) const { return places_[wave] >= 0; }
  [[nodiscard]] Eigen::ArrayXd values(const Eigen::VectorXcd& coefficients) const;
  [[nodiscard]] Eigen::VectorXcd coefficients(const Eigen::ArrayXd& values) const;

 private:
  [[nodiscard]] std::shared_ptr<RealTransform> borrow() const;

  IntVec3 size_;
  Team& team_;
  std::vector<int> places_;                     ///< of each wave; -1 if it is left out
  std::vector<std::pair<int, int>> opposites_;  ///< waves with z = 0, and the places of -G
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<RealTransform>> idle_;
};

}  // namespace druse
