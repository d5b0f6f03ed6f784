#include "waves/fpga/board.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <future>

#include "base/error.hpp"

namespace druse::fpga {
namespace {

constexpr std::int64_t link_bytes_a_cycle = 8;

/// Either logic is a whole bitstream of an XC7A100T, which its 32-bit port takes a word in each cycle.
constexpr std::int64_t cycles_to_switch = 30'606'304 / 32;

}  // namespace

void Seat::spend(std::int64_t& account, std::int64_t cycles) {
  account += cycles;
  accounts_.elapsed += cycles;
}

void Seat::require(Logic logic) {
  if (loaded_ == logic) return;
  chip_->load(logic);
  loaded_ = logic;
  ++accounts_.switches;
  spend(accounts_.switching, cycles_to_switch);
}

void Seat::write(Address address, std::span<const float> values) {
  chip_->write(address, values);
  spend(accounts_.on_link, static_cast<std::int64_t>(values.size_bytes()) / link_bytes_a_cycle);
}

std::vector<float> Seat::read(Address address, std::size_t floats) {
  std::vector<float> values(floats);
  chip_->read(address, values);
  spend(accounts_.on_link, static_cast<std::int64_t>(floats * sizeof(float)) / link_bytes_a_cycle);
  return values;
}

void Seat::run(std::span<const std::uint32_t> command) {
  const Cycles cycles = chip_->run(command);
  spend(accounts_.running, cycles.total);
  accounts_.computing += cycles.computing;
}

Board::Board(std::vector<std::unique_ptr<Chip>> chips) {
  for (auto& chip : chips) seats_.emplace_back(std::move(chip));
}

void Board::deal(Logic logic, int items, const std::function<void(Seat&, int, int)>& work) {
  const std::scoped_lock lock(mutex_);
  const int used = std::min(items, chips());
  const auto share_of = [&](int chip) {
    Seat& seat = seats_[chip];
    const std::int64_t before = seat.accounts().elapsed;
    seat.require(logic);
    work(seat, chip * items / used, (chip + 1) * items / used);
    return seat.accounts().elapsed - before;
  };
  std::vector<std::future<std::int64_t>> shares(used);
  for (int chip = 0; chip < used; ++chip)
    shares[chip] = std::async(chip == 0 ? std::launch::deferred : std::launch::async, share_of, chip);
  std::int64_t longest = 0;
  for (auto& share : shares) longest = std::max(longest, share.get());
  elapsed_ += longest;
}

Accounts Board::accounts() const {
  const std::scoped_lock lock(mutex_);
  Accounts sum{.elapsed = elapsed_};
  for (const Seat& seat : seats_) {
    for (const auto account :
         {&Accounts::running, &Accounts::computing, &Accounts::on_link, &Accounts::switching, &Accounts::switches})
      sum.*account += seat.accounts().*account;
  }
  return sum;
}

std::shared_ptr<Board> simulated_board(int chips, const MemoryModel& memory) {
  static void* const library = dlopen(
      (std::filesystem::read_symlink("/proc/self/exe").parent_path() / "libdruse_fpga_sim.so").c_str(), RTLD_NOW);
  if (library == nullptr)
    fail("the FPGA's simulator cannot be loaded; run ./druse once with --device fpga-sim, or see docs/fpga.md");
  const auto make = reinterpret_cast<decltype(&druse_simulated_chip)>(dlsym(library, "druse_simulated_chip"));
  std::vector<std::unique_ptr<Chip>> made(chips);
  for (int chip = 0; chip < chips; ++chip) made[chip].reset(make(memory, chip + 1));
  return std::make_shared<Board>(std::move(made));
}

}  // namespace druse::fpga
