#pragma once

#include <functional>

#include "base/algebra.hpp"

namespace druse {

/// Limited-memory BFGS: the model Hessian, corrected by what the last steps showed of the true one.
class Lbfgs {
 public:
  /// v = H^-1 v, for the model Hessian.
  using Model = std::function<void(Eigen::VectorXd&)>;

  Lbfgs(int size, int memory)
      : steps_(size, memory), changes_(size, memory), inverse_curvatures_(memory), shares_(memory) {}

  [[nodiscard]] bool is_empty() const { return count_ == 0; }
  void forget() { count_ = 0; }

  /// Learns from a step and the change of the gradient along it.
  void learn(const Eigen::VectorXd& step, const Eigen::VectorXd& change, const Model& model);

  /// The step to the minimum of the quadratic model.
  void propose(const Eigen::VectorXd& gradient, const Model& model, Eigen::VectorXd& step);

 private:
  [[nodiscard]] int slot(int age) const { return static_cast<int>((newest_ - age + steps_.cols()) % steps_.cols()); }

  Eigen::MatrixXd steps_;
  Eigen::MatrixXd changes_;
  Eigen::VectorXd inverse_curvatures_;
  Eigen::VectorXd shares_;
  Eigen::VectorXd scratch_;
  double softness_ = 1;  ///< of the true Hessian, relative to the model
  int newest_ = 0;
  int count_ = 0;
};

}  // namespace druse
