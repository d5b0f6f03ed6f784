#pragma once

#include <optional>

#include "engines/learned/features.hpp"
#include "engines/learned/learned_engine.hpp"
#include "engines/learned/learning_basis.hpp"
#include "engines/observation.hpp"

namespace druse {

/// Fits a potential to the evaluations of structures, and most closely to those of low enthalpy.
class Learner {
 public:
  /// With a given potential, only the difference from it is learned.
  Learner(Expectation expected, double pressure, std::shared_ptr<const Engine> given);

  void add(std::span<const Observation> observations, Team& team);

  /// The lowest enthalpy for each atom that is known at a structure's composition. Without it, there is just one.
  using Floor = std::function<double(const Structure&)>;
  void fit(Team& team, const Floor& floor = {});

  /// Null until there is something to go on.
  [[nodiscard]] const std::shared_ptr<const LearnedEngine>& potential() const { return potential_; }

  /// Of the errors in the structures' energies per atom.
  [[nodiscard]] Eigen::MatrixXd covariance_of(std::span<const Structure> structures, Team& team) const;

  /// How far the energies per atom of the best examples scatter about the fit.
  [[nodiscard]] double noise() const;

 private:
  [[nodiscard]] std::vector<Regression::Observations> sums_over_examples(const Features& features,
                                                                         std::span<const double> importance,
                                                                         Team& team) const;
  [[nodiscard]] NepModel with_cores() const;
  [[nodiscard]] std::shared_ptr<const LearnedEngine> walled_in(NepModel model, std::span<const double> heights) const;
  void settle_offsets(std::span<const double> importance);

  Expectation expected_;
  double pressure_;
  std::shared_ptr<const Engine> given_;
  std::shared_ptr<const NepTables> basis_;
  std::shared_ptr<const Engine> baseline_;  ///< the given potential, or else the cores
  std::vector<Example> examples_;
  Eigen::VectorXd energy_offsets_;  ///< of each type's atoms, which the examples' energies lack

  std::optional<Features> features_;
  std::optional<Regression> regression_;
  std::shared_ptr<const LearnedEngine> potential_;
};

}  // namespace druse
