#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "waves/fpga/chip.hpp"

namespace druse::fpga {

inline constexpr double clock_hz = 100e6;
inline constexpr int most_chips = 64;

/// In cycles of the chips' clock.
struct Accounts {
  std::int64_t elapsed = 0;  ///< with the chips working side by side; the rest are sums over them
  std::int64_t running = 0, computing = 0;
  std::int64_t on_link = 0;  ///< to and from the host
  std::int64_t switching = 0, switches = 0;
};

/// A chip, with the logic that it holds and all that it has cost.
class Seat {
 public:
  explicit Seat(std::unique_ptr<Chip> chip) : chip_(std::move(chip)) {}

  /// Loads it unless it is there.
  void require(Logic logic);

  void write(Address address, std::span<const float> values);
  [[nodiscard]] std::vector<float> read(Address address, std::size_t floats);
  void run(std::span<const std::uint32_t> command);

  [[nodiscard]] const Accounts& accounts() const { return accounts_; }

 private:
  void spend(std::int64_t& account, std::int64_t cycles);

  std::unique_ptr<Chip> chip_;
  std::optional<Logic> loaded_;
  Accounts accounts_;
};

/// Any number of chips, each with its own memory and its own link to the host. Several threads may use it at once.
class Board {
 public:
  explicit Board(std::vector<std::unique_ptr<Chip>> chips);

  /// Gives each chip the logic and an even share of the items, from `first` to before `end`, and waits for them all.
  void deal(Logic logic, int items, const std::function<void(Seat& seat, int first, int end)>& work);

  [[nodiscard]] int chips() const { return static_cast<int>(seats_.size()); }
  [[nodiscard]] Accounts accounts() const;

 private:
  mutable std::mutex mutex_;
  std::vector<Seat> seats_;
  std::int64_t elapsed_ = 0;
};

/// Throws if the simulator has not been built.
std::shared_ptr<Board> simulated_board(int chips, const MemoryModel& memory = {});

}  // namespace druse::fpga
