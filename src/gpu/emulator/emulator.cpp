#include "gpu/emulator/emulator.hpp"

#include <alloca.h>

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <numeric>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/simd.hpp"

namespace druse::gpu::emulated {
namespace {

constexpr std::size_t stack_bytes = std::size_t{256} * 1024;
constexpr std::int64_t items_in_a_piece = 64;

thread_local Random order_of_turns(1);

std::vector<int> shuffled_numbers(std::int64_t count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  order_of_turns.shuffle(numbers);
  return numbers;
}

}  // namespace

/// Its fibres last from one launch to the next.
class Scheduler {
 public:
  void run(const Grid& grid, const std::function<void(Thread&)>& kernel) {
    grid_ = grid;
    kernel_ = &kernel;
    if (std::ssize(lanes_) < grid.threads || is_broken_) make_lanes(grid.threads);
    std::vector<int> turns = shuffled_numbers(grid.threads);
    for (const int own : shuffled_numbers(grid.blocks)) {
      block = own;
      shared.assign(grid.shared_bytes, std::byte{0xff});
      run_block(turns);
    }
  }

  /// Waits for the others of the block, or of the span. Returns the words that those of the span have brought.
  const std::uint32_t* meet(int thread, bool is_whole_block, std::uint32_t word) {
    Lane& lane = lanes_[thread];
    Meeting& meeting = is_whole_block ? whole_ : spans_[thread / grid_.span];
    // No lane can be two meetings ahead of another.
    std::uint32_t* const words = meeting.words[meeting.round % 2].data();
    words[thread % grid_.span] = word;
    if (++meeting.arrived == (is_whole_block ? grid_.threads : grid_.span)) meeting.arrived = 0, ++meeting.round;
    lane.meeting = &meeting;
    lane.round = meeting.round + (meeting.arrived > 0 ? 1 : 0);
    lane.back = std::move(lane.back).resume();
    return words;
  }

  [[nodiscard]] int span() const { return grid_.span; }

  int block = 0;
  AlignedVector<std::byte> shared;

 private:
  struct Meeting {
    int arrived = 0;
    std::int64_t round = 0;
    std::array<std::array<std::uint32_t, 64>, 2> words{};
  };

  struct Lane {
    boost::context::fiber back, own;
    const Meeting* meeting = nullptr;  ///< that it waits at, until that is in this round
    std::int64_t round = 0;
    bool has_ended = false;
  };

  void make_lanes(int count) {
    lanes_ = std::vector<Lane>(count);
    spans_ = std::vector<Meeting>(count / 32);
    whole_ = {};
    is_broken_ = false;
    for (int index = 0; index < count; ++index) {
      const auto serve = [this, index, &lane = lanes_[index]](boost::context::fiber&& back) -> boost::context::fiber {
        // Stacks that all start at a page's edge would fall on the same sets of the cache.
        static_cast<volatile char*>(alloca(1 + std::size_t{576} * (index % 64)))[0] = 0;
        for (lane.back = std::move(back);; lane.back = std::move(lane.back).resume()) {
          Thread thread(*this, index);
          (*kernel_)(thread);
          lane.has_ended = true;
        }
      };
      lanes_[index].own = {std::allocator_arg, boost::context::protected_fixedsize_stack(stack_bytes), serve};
    }
  }

  void run_block(std::vector<int>& turns) {
    for (Lane& lane : lanes_) std::tie(lane.meeting, lane.has_ended) = std::pair(nullptr, false);
    for (int left = grid_.threads; left > 0;) {
      std::ranges::rotate(turns, turns.begin() + order_of_turns.below(turns.size()));
      if (order_of_turns.chance(0.5)) std::ranges::reverse(turns);
      bool has_moved = false;
      for (const int index : turns) {
        Lane& lane = lanes_[index];
        if (lane.has_ended || (lane.meeting != nullptr && lane.meeting->round < lane.round)) continue;
        lane.own = std::move(lane.own).resume();
        left -= lane.has_ended ? 1 : 0;
        has_moved = true;
      }
      is_broken_ = !has_moved;
      if (is_broken_) fail("the threads of an emulated kernel do not all reach the same barrier, shuffle or vote");
    }
  }

  Grid grid_{};
  const std::function<void(Thread&)>* kernel_ = nullptr;
  Meeting whole_;
  std::vector<Meeting> spans_;
  std::vector<Lane> lanes_;
  bool is_broken_ = false;
};

int Thread::block() const { return scheduler_->block; }
void* Thread::shared() const { return scheduler_->shared.data(); }
void Thread::barrier() { scheduler_->meet(index_, true, 0); }
std::uint32_t Thread::shuffle(std::uint32_t word, int source) { return scheduler_->meet(index_, false, word)[source]; }

std::uint64_t Thread::ballot(bool vote) {
  const std::uint32_t* votes = scheduler_->meet(index_, false, vote ? 1 : 0);
  std::uint64_t bits = 0;
  for (int lane = scheduler_->span() - 1; lane >= 0; --lane) bits = 2 * bits + votes[lane];
  return bits;
}

void run_blocks(const Grid& grid, const std::function<void(Thread&)>& kernel) {
  thread_local Scheduler scheduler;
  scheduler.run(grid, kernel);
}

void run_items(std::int64_t items, const std::function<void(std::int64_t, std::int64_t)>& work) {
  for (const int piece : shuffled_numbers((items + items_in_a_piece - 1) / items_in_a_piece))
    work(piece * items_in_a_piece, std::min(items, (piece + 1) * items_in_a_piece));
}

}  // namespace druse::gpu::emulated
