#pragma once

#include <functional>

#include "engines/learned/nep_kernels.hpp"

namespace druse {

/// One atom of each orbit.
struct Environment {
  int type;
  double share;  ///< of the cell's atoms
  Eigen::VectorXd descriptor;
};

/// A structure as a fit sees it: the descriptors of its distinct atoms, and the derivatives that its symmetry leaves
/// independent. Those are forces on single atoms, and then strains, per atom, of which the first is isotropic.
class Environments {
 public:
  Environments(const NepTables& tables, const Structure& structure);

  [[nodiscard]] const std::vector<Environment>& all() const { return environments_; }
  [[nodiscard]] const Structure& structure() const { return cell_.structure; }
  [[nodiscard]] int forces() const { return forces_; }
  [[nodiscard]] int derivatives() const { return static_cast<int>(directions_.rows()); }

  /// The independent derivatives of an energy.
  [[nodiscard]] Eigen::VectorXd derivatives_in(std::span<const Vec3> forces, const Mat3& stress) const;

  /// Calls visit(environment, J), where J_ij is derivative j of the orbit's sum of (row i of probes[type]) . q.
  void differentiate(std::span<const Eigen::MatrixXd> probes,
                     const std::function<void(const Environment&, const Eigen::MatrixXd&)>& visit) const;

 private:
  void for_each_centre(const std::function<void(const NepCentre&, Surroundings<double>&)>& visit) const;
  void find_directions();

  const NepTables* tables_;
  SymmetricStructure cell_;
  std::vector<Environment> environments_;
  Eigen::MatrixXd directions_;  ///< a row for each derivative, over the 3N forces and the six strains
  int forces_ = 0;
};

}  // namespace druse
