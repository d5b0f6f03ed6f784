#include "motion/lbfgs.hpp"

#include <algorithm>

namespace druse {

void Lbfgs::learn(const Eigen::VectorXd& step, const Eigen::VectorXd& change, const Model& model) {
  const double curvature = step.dot(change);
  scratch_ = change;
  model(scratch_);
  const double softness = curvature / change.dot(scratch_);
  if (!(softness > 0)) {
    // Downhill and getting steeper: what was learned no longer holds, and the steps should be longer.
    forget();
    softness_ = std::min(3 * softness_, 1e6);
    return;
  }
  softness_ = std::clamp(softness, 1e-8, 1e6);
  newest_ = slot(-1);
  count_ = std::min(count_ + 1, static_cast<int>(steps_.cols()));
  steps_.col(newest_) = step;
  changes_.col(newest_) = change;
  inverse_curvatures_[newest_] = 1 / curvature;
}

void Lbfgs::propose(const Eigen::VectorXd& gradient, const Model& model, Eigen::VectorXd& step) {
  step = -gradient;
  for (int age = 0; age < count_; ++age) {
    const int i = slot(age);
    shares_[i] = inverse_curvatures_[i] * steps_.col(i).dot(step);
    step -= shares_[i] * changes_.col(i);
  }
  model(step);
  step *= softness_;
  for (int age = count_ - 1; age >= 0; --age) {
    const int i = slot(age);
    step += (shares_[i] - inverse_curvatures_[i] * changes_.col(i).dot(step)) * steps_.col(i);
  }
}

}  // namespace druse
