#pragma once

#include <vector>

#include "base/matrices.hpp"

namespace druse {

/// Bayesian linear regression. The size of each group of weights and the noise of each kind of observation are those
/// that make the observations likeliest (MacKay, Neural Comput. 4, 415), drawn towards a first guess.
class Regression {
 public:
  /// Weights whose prior is exp(-w^T shape w / (2 size^2)).
  struct Group {
    struct Block {
      Eigen::Index first;
      Eigen::MatrixXd shape;  ///< or its diagonal, as one column
    };

    std::vector<Block> blocks;
    double size;
    bool is_size_fixed = false;
  };

  /// The sums over the observations of one kind.
  struct Observations {
    double noise;
    double least_noise;
    Eigen::MatrixXd gram;
    Eigen::VectorXd projection;
    double squares = 0;
    Eigen::Index count = 0;

    /// Each column has the features of one observation, and under them its value.
    void add(const MatrixView& columns);
  };

  Regression(std::vector<Group> groups, std::vector<Observations> kinds);

  [[nodiscard]] const Eigen::VectorXd& weights() const { return weights_; }
  [[nodiscard]] const Eigen::MatrixXd& covariance() const { return covariance_; }
  [[nodiscard]] double size_of(int group) const { return sizes_[group]; }
  [[nodiscard]] double noise_of(int kind) const { return noises_[kind]; }

 private:
  void solve(const std::vector<Group>& groups, const std::vector<Observations>& kinds);
  [[nodiscard]] double likeliest_size(const Group& group, double size) const;
  [[nodiscard]] double likeliest_noise(const Observations& kind, double noise) const;

  std::vector<double> sizes_, noises_;
  Eigen::VectorXd weights_;
  Eigen::MatrixXd covariance_;
};

}  // namespace druse
