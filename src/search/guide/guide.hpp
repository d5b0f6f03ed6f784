#pragma once

#include "engines/learned/learner.hpp"
#include "search/guide/samples.hpp"
#include "search/runner.hpp"

namespace druse {

/// Searches on a learned model. In each round the first stage's engine evaluates a few of the model's minima, once
/// each, and the model is fitted again. A round depends on nothing but the samples before it.
class Guide {
 public:
  Guide(const Problem& problem, Runner& runner);

  /// Takes note of a sample that is in the store already.
  void recall(const Record& record);

  /// Returns why it stopped.
  std::string explore();

  /// The model's lowest minima, with their estimated enthalpies. In a mixture, those on their hull come first and
  /// do not count, and the enthalpies are heights above it.
  std::vector<Record> finalists(int count);

  /// Null if nothing was learned.
  [[nodiscard]] const Engine* model() const { return learner_.potential().get(); }
  [[nodiscard]] const Samples& samples() const { return samples_; }

 private:
  void close_generation();
  void learn();
  Prospects survey(int relaxations, const Runner::Batch& batch);
  std::vector<Job> plan_round(const Runner::Batch& batch);
  [[nodiscard]] std::optional<Job> random_sample(int proportions, Random& random) const;
  [[nodiscard]] Job sample_of(Structure structure, Operator origin) const;
  [[nodiscard]] int simple_proportions(Random& random) const;
  [[nodiscard]] double floor_under(const Structure& structure) const;
  [[nodiscard]] Job probe_of(const Record& leader, Random& random) const;
  [[nodiscard]] double enthalpy_by(Engine& engine, const Structure& structure) const;
  [[nodiscard]] double seconds_left() const;
  void report() const;

  const Problem& problem_;
  Runner& runner_;
  Packing packing_;
  Team team_;
  Learner learner_;
  Samples samples_;
  Hull fitted_hull_;         ///< of the samples by the model, in the last survey
  std::size_t learned_ = 0;  ///< of the samples
  GenerationSummary generation_;
  std::int64_t recalled_ = 0;
  double seconds_sampling_ = 0;
};

}  // namespace druse
