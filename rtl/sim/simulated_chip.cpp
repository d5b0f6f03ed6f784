// A chip on Verilator's models of the two logics.
#include <FftChip.h>
#include <GramSchmidtChip.h>

#include <mutex>
#include <variant>

#include "axi_memory.hpp"

namespace druse::fpga {
namespace {

constexpr int most_quiet_cycles = 1'000'000;

class SimulatedChip final : public Chip {
 public:
  SimulatedChip(const MemoryModel& memory, unsigned seed) : memory_(memory, seed) {
    // Registers start with random bits, so that the logic cannot rely on any that the reset leaves alone.
    context_.randReset(2);
    context_.randSeed(static_cast<int>(seed));
    context_.threads(1);
  }

  void load(Logic logic) override {
    static std::mutex verilators_own_state;
    const std::scoped_lock lock(verilators_own_state);
    Verilated::threadContextp(&context_);
    memory_.clear();
    if (logic == Logic::fft) {
      power_up(model_.emplace<FftChip>(&context_));
    } else {
      power_up(model_.emplace<GramSchmidtChip>(&context_));
    }
  }

  void write(Address address, std::span<const float> values) override {
    std::ranges::copy(values, memory_.at(address, values.size()).begin());
  }
  void read(Address address, std::span<float> values) override {
    std::ranges::copy(memory_.at(address, values.size()), values.begin());
  }

  Cycles run(std::span<const std::uint32_t> command) override {
    Verilated::threadContextp(&context_);
    if (auto* fft = std::get_if<FftChip>(&model_)) return run_on(*fft, command);
    return run_on(std::get<GramSchmidtChip>(model_), command);
  }

 private:
  template <class Model>
  static void edge(Model& chip) {
    for (const int level : {0, 1}) {
      chip.clock = level;
      chip.eval();
    }
  }

  template <class Model>
  static void power_up(Model& chip) {
    chip.start = chip.sets_word = 0;
    chip.reset = 1;
    edge(chip);
    chip.reset = 0;
  }

  template <class Model>
  Cycles run_on(Model& chip, std::span<const std::uint32_t> command) {
    Cycles cycles;
    const auto tick = [&] {
      ++cycles.total;
      cycles.computing += chip.is_computing;
      memory_.serve(chip);
      edge(chip);
    };
    chip.sets_word = 1;
    for (chip.word_index = 0; chip.word_index < command.size(); ++chip.word_index) {
      chip.word = command[chip.word_index];
      tick();
    }
    chip.sets_word = 0;
    chip.start = 1;
    tick();
    chip.start = 0;
    for (int quiet = 0; chip.busy; quiet = chip.rvalid || chip.bvalid ? 0 : quiet + 1) {
      tick();
      if (quiet > most_quiet_cycles) throw std::runtime_error("the simulated FPGA hangs");
    }
    if (chip.has_failed || chip.wvalid || !memory_.is_idle())
      throw std::runtime_error("the simulated FPGA left a transfer undone");
    return cycles;
  }

  AxiMemory memory_;
  VerilatedContext context_;
  std::variant<std::monostate, FftChip, GramSchmidtChip> model_;
};

}  // namespace

[[gnu::visibility("default")]] Chip* druse_simulated_chip(const MemoryModel& memory, unsigned seed) {
  return new SimulatedChip(memory, seed);
}

}  // namespace druse::fpga
