#pragma once

#include <memory>

#include "engines/learned/landmarks.hpp"
#include "engines/learned/regression.hpp"

namespace druse {

/// One evaluation, ready for fitting. A column is an observation: the energy per atom, then the derivatives.
struct Example {
  Environments environments;
  Eigen::MatrixXd linear;  ///< the descriptors' own columns, one type under another
  Eigen::VectorXd values;  ///< less those of the potential that the fit adds to
  double enthalpy;

  Example(Environments given, Eigen::VectorXd observed, double enthalpy_per_atom, const NepModel& basis);
};

/// The functions that a learned potential is a weighted sum of: a constant, and for each type of atom its descriptor
/// and its likeness to each landmark. One more is no part of the potential. It takes up the constant P V by which the
/// stress in a finite basis differs from the slope of the energy.
class Features {
 public:
  static constexpr int likeness_group = 1;

  Features(std::shared_ptr<const NepTables> basis, std::span<const Example> examples,
           std::span<const double> importance);

  [[nodiscard]] Eigen::Index size() const { return first_likeness_.back(); }
  [[nodiscard]] const NepTables& basis() const { return *basis_; }
  [[nodiscard]] std::vector<Regression::Group> priors() const;

  /// Of the energy per atom. `unexplained` gets the kernel's deviation that these leave out, for a size of 1.
  [[nodiscard]] Eigen::VectorXd of_energy(const Environments& environments, double* unexplained = nullptr) const;

  /// Of all the example's observations.
  [[nodiscard]] Eigen::MatrixXd of(const Example& example) const;

  [[nodiscard]] std::vector<NepNetwork> networks(const Eigen::VectorXd& weights) const;

 private:
  static constexpr int constant = 0;
  static constexpr int basis_pressure = 1;

  [[nodiscard]] Eigen::Index first_linear(int type) const { return 2 + type * basis_->model.descriptors(); }

  std::shared_ptr<const NepTables> basis_;
  std::vector<Landmarks> landmarks_;
  std::vector<Eigen::MatrixXd> projections_;
  std::vector<Eigen::Index> first_likeness_;  ///< by type, and one past the last
};

}  // namespace druse
