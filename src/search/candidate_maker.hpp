#pragma once

#include "search/order.hpp"

namespace druse {

/// Makes the candidate that an order describes, relaxes it, and describes the result.
Record carry_out(const Order& order, const Workshop& workshop, Engine& engine);

}  // namespace druse
