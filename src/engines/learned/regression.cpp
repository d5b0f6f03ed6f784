#include "engines/learned/regression.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/algebra.hpp"

namespace druse {
namespace {

constexpr int evidence_rounds = 3;

/// A first guess counts as much as this many observations.
constexpr double trust_in_guess = 3;

double quadratic_form(const Eigen::MatrixXd& matrix, const Eigen::VectorXd& x) {
  return x.dot(matrix_product(matrix, x).col(0));
}

}  // namespace

void Regression::Observations::add(const MatrixView& columns) {
  const auto features = columns.rows() - 1;
  if (gram.size() == 0) {
    gram.setZero(features, features);
    projection.setZero(features);
  }
  const Eigen::MatrixXd all = gram_of_rows(columns);
  gram += all.topLeftCorner(features, features);
  projection += all.col(features).head(features);
  squares += all(features, features);
  count += columns.cols();
}

Regression::Regression(std::vector<Group> groups, std::vector<Observations> kinds) {
  for (const Group& group : groups) sizes_.push_back(group.size);
  for (const Observations& kind : kinds) noises_.push_back(kind.noise);
  solve(groups, kinds);
  for (int round = 0; round < evidence_rounds; ++round) {
    for (std::size_t i = 0; i < groups.size(); ++i) sizes_[i] = likeliest_size(groups[i], sizes_[i]);
    for (std::size_t i = 0; i < kinds.size(); ++i) noises_[i] = likeliest_noise(kinds[i], noises_[i]);
    solve(groups, kinds);
  }
}

void Regression::solve(const std::vector<Group>& groups, const std::vector<Observations>& kinds) {
  const auto features = kinds[0].projection.size();
  Eigen::MatrixXd precision = Eigen::MatrixXd::Zero(features, features);
  Eigen::VectorXd pull = Eigen::VectorXd::Zero(features);
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    precision += kinds[i].gram / square(noises_[i]);
    pull += kinds[i].projection / square(noises_[i]);
  }
  precision.diagonal() *= 1 + 1e-12;  // against rounding
  for (std::size_t i = 0; i < groups.size(); ++i) {
    for (const auto& [first, shape] : groups[i].blocks) {
      if (shape.cols() == 1) {
        precision.diagonal().segment(first, shape.rows()) += shape.col(0) / square(sizes_[i]);
      } else {
        precision.block(first, first, shape.rows(), shape.cols()) += shape / square(sizes_[i]);
      }
    }
  }
  covariance_ = definite_inverse_of(std::move(precision));
  weights_ = matrix_product(covariance_, pull);
}

double Regression::likeliest_size(const Group& group, double size) const {
  if (group.is_size_fixed) return size;
  double determined = 0;  // how many of the weights the observations decide
  double squares = 0;
  for (const auto& [first, shape] : group.blocks) {
    const auto count = shape.rows();
    const Eigen::VectorXd own = weights_.segment(first, count);
    const auto spread = covariance_.block(first, first, count, count);
    const bool is_diagonal = shape.cols() == 1;
    const double left = is_diagonal ? spread.diagonal().dot(shape.col(0)) : spread.cwiseProduct(shape).sum();
    determined += static_cast<double>(count) - left / square(size);
    squares += is_diagonal ? own.cwiseAbs2().dot(shape.col(0)) : quadratic_form(shape, own);
  }
  return std::sqrt((squares + trust_in_guess * square(group.size)) / (std::max(determined, 0.0) + trust_in_guess));
}

double Regression::likeliest_noise(const Observations& kind, double noise) const {
  const double misfit = kind.squares - 2 * kind.projection.dot(weights_) + quadratic_form(kind.gram, weights_);
  const double spare = static_cast<double>(kind.count) - covariance_.cwiseProduct(kind.gram).sum() / square(noise);
  const double variance =
      (std::max(misfit, 0.0) + trust_in_guess * square(kind.noise)) / (std::max(spare, 0.0) + trust_in_guess);
  return std::max(kind.least_noise, std::sqrt(variance));
}

}  // namespace druse
