#pragma once

#include "search/order.hpp"

namespace druse {

struct Attempt {
  Record record;
  std::optional<Hope> hope;  ///< if it came to a Fault
};

/// Makes the candidate that an order describes, relaxes it, and describes the result.
Attempt carry_out(const Order& order, const Workshop& workshop, Engine& engine);

/// A model's second derivatives where the order's relaxation will start.
Eigen::MatrixXd curvature_at_start(const Order& order, const Workshop& workshop, const Engine& model);

}  // namespace druse
