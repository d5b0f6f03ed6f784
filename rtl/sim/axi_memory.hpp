#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <limits>
#include <optional>
#include <random>
#include <stdexcept>
#include <vector>

#include "waves/fpga/chip.hpp"

namespace druse::fpga {

/// An AXI4 slave, cycle by cycle. It throws if the master breaks the protocol. What was never written reads as NaN.
class AxiMemory {
 public:
  AxiMemory(const MemoryModel& model, unsigned seed) : model_(model), random_(seed) {}

  void clear() { floats_.clear(); }

  /// Valid until the next call.
  std::span<float> at(Address address, std::size_t floats) {
    const std::size_t first = std::size_t{address} * floats_in_a_beat;
    require(first + floats <= std::size_t{beats_in_memory} * floats_in_a_beat,
            "an address is past the end of the memory");
    if (first + floats > floats_.size()) floats_.resize(first + floats, std::numeric_limits<float>::quiet_NaN());
    return {floats_.data() + first, floats};
  }

  /// Drives the master's inputs for the coming edge, and takes note of the handshakes at it. That is sound because none
  /// of the master's outputs follows its inputs within a cycle.
  template <class Master>
  void serve(Master& bus) {
    ++now_;
    const bool is_free = static_cast<double>(now_) >= free_at_;
    require(bus.rready && bus.bready, "this master should never hold up a read or a response");
    bus.rresp = bus.bresp = 0;

    bus.rvalid = !reads_.empty() && is_free && now_ >= reads_.front().due && !stalls();
    if (bus.rvalid) {
      std::memcpy(bus.rdata.data(), at(reads_.front().address, floats_in_a_beat).data(), bytes_in_a_beat);
      bus.rlast = pass_a_beat(reads_);
    }

    bus.wready = !writes_.empty() && is_free && !bus.rvalid && !stalls();
    hold_steady(waiting_[2], bus.wvalid, bus.wready, bus.wdata[0] ^ bus.wdata[3]);
    if (bus.wvalid && bus.wready) {
      require(bus.wstrb == 0xffff, "a beat is written in part");
      std::memcpy(at(writes_.front().address, floats_in_a_beat).data(), bus.wdata.data(), bytes_in_a_beat);
      require(pass_a_beat(writes_) == static_cast<bool>(bus.wlast), "WLAST is not at the end of its burst");
      if (bus.wlast) responses_.push_back(now_ + model_.latency + 1);
    }
    bus.bvalid = !responses_.empty() && now_ >= responses_.front() && !stalls();
    if (bus.bvalid) responses_.pop_front();

    bus.arready = reads_.size() < most_outstanding && !stalls();
    bus.awready = writes_.size() < most_outstanding && !stalls();
    hold_steady(waiting_[0], bus.arvalid, bus.arready, bus.araddr);
    hold_steady(waiting_[1], bus.awvalid, bus.awready, bus.awaddr);
    if (bus.arvalid && bus.arready) reads_.push_back(burst_of(bus.araddr, bus.arlen, bus.arsize, bus.arburst));
    if (bus.awvalid && bus.awready) writes_.push_back(burst_of(bus.awaddr, bus.awlen, bus.awsize, bus.awburst));
  }

  [[nodiscard]] bool is_idle() const { return reads_.empty() && writes_.empty() && responses_.empty(); }

 private:
  static constexpr unsigned bytes_in_a_beat = floats_in_a_beat * sizeof(float);
  static constexpr std::size_t most_outstanding = 16;

  struct Burst {
    Address address;
    unsigned beats;
    std::int64_t due;
  };

  static void require(bool holds, const char* complaint) {
    if (!holds) throw std::runtime_error(std::string("the simulated FPGA went wrong: ") + complaint);
  }

  /// What is offered must stay so until it is taken.
  static void hold_steady(std::optional<std::uint32_t>& waiting, bool is_valid, bool is_ready, std::uint32_t payload) {
    require(!waiting || (is_valid && *waiting == payload), "an offer on the bus was changed or withdrawn");
    waiting = is_valid && !is_ready ? std::optional(payload) : std::nullopt;
  }

  [[nodiscard]] Burst burst_of(std::uint32_t byte, unsigned length, unsigned size, unsigned kind) const {
    require(1U << size == bytes_in_a_beat && kind == 1 && byte % bytes_in_a_beat == 0,
            "a burst is not of whole, rising beats");
    require(byte % 4096 + (length + 1) * bytes_in_a_beat <= 4096, "a burst crosses 4 KB");
    return {byte / bytes_in_a_beat, length + 1, now_ + model_.latency};
  }

  /// Returns whether it was its burst's last.
  bool pass_a_beat(std::deque<Burst>& bursts) {
    ++bursts.front().address;
    const bool is_last = --bursts.front().beats == 0;
    if (is_last) bursts.pop_front();
    free_at_ = std::max(free_at_, static_cast<double>(now_) - 0.999) + bytes_in_a_beat / model_.bytes_a_cycle +
               (is_last ? model_.gap : 0);
    return is_last;
  }

  bool stalls() {
    return model_.stall_chance > 0 && static_cast<double>(random_()) < model_.stall_chance * std::minstd_rand::max();
  }

  MemoryModel model_;
  std::minstd_rand random_;
  std::vector<float> floats_;
  std::deque<Burst> reads_, writes_;
  std::deque<std::int64_t> responses_;
  std::array<std::optional<std::uint32_t>, 3> waiting_;  ///< on the channels AR, AW and W
  std::int64_t now_ = 0;
  double free_at_ = 0;  ///< the bus
};

}  // namespace druse::fpga
