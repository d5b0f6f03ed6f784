#pragma once

#include <optional>

#include "engines/learned/features.hpp"
#include "engines/learned/learned_engine.hpp"
#include "engines/learned/learning_basis.hpp"
#include "engines/observation.hpp"

namespace druse {

/// Fits a potential to the evaluations of structures of one composition, and most closely to those of low enthalpy.
class Learner {
 public:
  /// With a given potential, only the difference from it is learned.
  Learner(Expectation expected, double pressure, std::shared_ptr<const Engine> given);

  void add(std::span<const Observation> observations, Team& team);
  void fit(Team& team);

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
  [[nodiscard]] std::shared_ptr<const LearnedEngine> walled_in(NepModel model, double lowest_enthalpy) const;

  Expectation expected_;
  double pressure_;
  std::shared_ptr<const Engine> given_;
  std::shared_ptr<const NepTables> basis_;
  std::shared_ptr<const Engine> baseline_;  ///< the given potential, or else the cores
  std::vector<Example> examples_;
  double energy_offset_ = 0;

  std::optional<Features> features_;
  std::optional<Regression> regression_;
  std::shared_ptr<const LearnedEngine> potential_;
};

}  // namespace druse
