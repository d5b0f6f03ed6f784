#pragma once

#include <cstdint>

namespace druse {

/// How much of an evaluation is wanted. Each includes those before it.
enum class Detail : std::uint8_t { forces, pressure, energy };

}  // namespace druse
