#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

#include "base/clock.hpp"

namespace druse {

enum class Work : std::uint8_t { transforms, projectors, products, eigenproblems, potential, forces };

/// Where the time goes. Threads that work on different k-points add theirs up.
class WorkClock {
 public:
  static constexpr std::array<std::string_view, 6> names = {"transforms",    "projectors", "products",
                                                            "eigenproblems", "potential",  "forces"};

  template <class Action>
  auto timed(Work work, const Action& action) {
    struct Lap {
      std::atomic<double>& total;
      Stopwatch clock;
      ~Lap() { total += clock.seconds(); }
    };
    const Lap lap{seconds_[static_cast<int>(work)], {}};
    return action();
  }

  [[nodiscard]] double seconds(std::size_t work) const { return seconds_[work]; }

 private:
  std::array<std::atomic<double>, names.size()> seconds_{};
};

}  // namespace druse
