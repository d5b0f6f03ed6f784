#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace druse {

/// Threads that share out loops. Loops may nest: a thread with nothing left in an outer loop joins an inner one.
class Team {
 public:
  /// The caller's thread is one of them.
  explicit Team(int threads);
  ~Team();
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  [[nodiscard]] int size() const { return static_cast<int>(helpers_.size()) + 1; }

  /// Calls work(0) ... work(count - 1). Throws what the lowest failing index threw.
  void for_each(int count, const std::function<void(int)>& work);

  /// Calls work(first, end) for pieces of the range, which do not depend on the number of threads.
  void for_pieces(int count, int piece, const std::function<void(int, int)>& work);

 private:
  struct Loop;

  void help_until(const std::function<bool()>& is_done, int least_depth);
  void announce();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<unsigned> changes_ = 0;
  std::vector<Loop*> loops_;
  bool is_closing_ = false;
  std::vector<std::jthread> helpers_;
};

}  // namespace druse
