#pragma once

#include <cstdint>
#include <string>

#include "base/error.hpp"

namespace druse {

/// What might still help a task that has failed.
enum class Hope : std::uint8_t { none, another_node, more_cores };

/// A failure of an outside program or of a node, and not a verdict on the structure. The first line of its message is
/// the cause, and the end of a log may follow.
class Fault : public Error {
 public:
  Fault(const std::string& message, Hope hope) : Error(message), hope_(hope) {}

  [[nodiscard]] Hope hope() const { return hope_; }

 private:
  Hope hope_;
};

}  // namespace druse
