#pragma once

#include <map>
#include <span>

#include "search/guide/niche.hpp"
#include "store/record.hpp"

namespace druse {

/// A model's minima, and which of them deserve the dear engine.
class Prospects {
 public:
  /// The covariance is that of the errors in the minima's enthalpies. `fitted` is the model's enthalpy of each sample.
  Prospects(std::vector<Record> minima, Eigen::MatrixXd covariance, double noise, std::span<const Record> samples,
            std::span<const double> fitted);

  /// Those that have not been sampled, by their expected gain for their cost. Each choice counts as seen for the next,
  /// so they are unlike each other. Every second one doubts the model, and favours niches that have few samples.
  [[nodiscard]] std::vector<Record> worth_sampling(int count) const;

  /// By the best estimate of their enthalpy, which they are given. One that was never sampled has its deviation added.
  [[nodiscard]] std::vector<Record> lowest(int count) const;

 private:
  std::vector<Record> minima_;
  Eigen::MatrixXd covariance_;
  std::map<Niche, int> sampled_in_niche_;
  double noise_;
  double lowest_ = 0;
  double usual_height_ = 0;
  std::vector<std::optional<double>>
      misfits_;  ///< of the sample that stands for a minimum: its enthalpy less the model's
};

/// Relative, and rough.
double cost_of_sampling(const Structure& structure, int space_group);

/// Structures whose fingerprints are closer than this lie in one basin.
inline constexpr double basin_distance = 0.004;

}  // namespace druse
