#include "base/team.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include "base/clock.hpp"

namespace druse {
namespace {

/// Waking a thread takes longer than many of the loops do, so an idle one watches for this long before it sleeps.
constexpr double seconds_awake = 1e-3;

thread_local int loop_depth = 0;

}  // namespace

struct Team::Loop {
  int count;
  const std::function<void(int)>& work;
  int depth = loop_depth + 1;
  std::atomic<int> next = 0;
  int visitors = 0;
  int failed_index = count;
  std::exception_ptr failure;

  void take_turns(std::mutex& mutex) {
    const int outer_depth = std::exchange(loop_depth, depth);
    for (int index = next++; index < count; index = next++) {
      try {
        work(index);
      } catch (...) {
        const std::scoped_lock lock(mutex);
        if (index < failed_index) failure = std::current_exception();
        failed_index = std::min(failed_index, index);
        next = count;
      }
    }
    loop_depth = outer_depth;
  }
};

Team::Team(int threads) {
  for (int i = 1; i < threads; ++i) helpers_.emplace_back([this] { help_until([this] { return is_closing_; }, 0); });
}

Team::~Team() {
  const std::scoped_lock lock(mutex_);
  is_closing_ = true;
  announce();
}

void Team::announce() {
  ++changes_;
  changed_.notify_all();
}

void Team::help_until(const std::function<bool()>& is_done, int least_depth) {
  std::unique_lock lock(mutex_);
  while (!is_done()) {
    const auto open = std::ranges::find_if(
        loops_, [&](const Loop* loop) { return loop->depth >= least_depth && loop->next < loop->count; });
    if (open != loops_.end()) {
      Loop& loop = **open;
      ++loop.visitors;
      lock.unlock();
      loop.take_turns(mutex_);
      lock.lock();
      if (--loop.visitors == 0) announce();
      continue;
    }
    const unsigned seen = changes_;
    lock.unlock();
    for (const Stopwatch idle; changes_ == seen && idle.seconds() < seconds_awake;) std::this_thread::yield();
    lock.lock();
    changed_.wait(lock, [&] { return changes_ != seen; });
  }
}

void Team::for_each(int count, const std::function<void(int)>& work) {
  if (helpers_.empty() || count <= 1) {
    for (int index = 0; index < count; ++index) work(index);
    return;
  }
  Loop loop{count, work};
  {
    const std::scoped_lock lock(mutex_);
    loops_.push_back(&loop);
    announce();
  }
  loop.take_turns(mutex_);
  // Only deeper loops are joined while waiting, so a caller's thread-local scratch is safe from its own kind.
  help_until([&] { return loop.visitors == 0 && std::erase(loops_, &loop) > 0; }, loop.depth + 1);
  if (loop.failure) std::rethrow_exception(loop.failure);
}

void Team::for_pieces(int count, int piece, const std::function<void(int, int)>& work) {
  for_each((count + piece - 1) / piece, [&](int i) { work(i * piece, std::min(count, (i + 1) * piece)); });
}

}  // namespace druse
