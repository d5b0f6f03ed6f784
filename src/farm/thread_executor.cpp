#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "farm/executor.hpp"

namespace druse {
namespace {

class ThreadExecutor final : public Executor {
 public:
  ThreadExecutor(int threads, const std::function<Worker()>& make_worker)
      : threads_(threads), own_worker_(make_worker()) {
    for (int i = 1; i < threads; ++i) {
      helpers_.emplace_back([this, worker = make_worker()](const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        while (task_submitted_.wait(lock, stop, [&] { return may_start(); }) && !stop.stop_requested())
          run_one(worker, lock, [] { return false; });
      });
    }
  }

  ~ThreadExecutor() override { ++cancellations_; }
  ThreadExecutor(const ThreadExecutor&) = delete;
  ThreadExecutor& operator=(const ThreadExecutor&) = delete;

  void submit(Task task) override {
    {
      const std::scoped_lock lock(mutex_);
      waiting_.push_back(std::move(task));
    }
    task_submitted_.notify_one();
  }

  std::optional<TaskResult> next(const std::function<bool()>& gives_up) override {
    std::unique_lock lock(mutex_);
    while (finished_.empty()) {
      if (may_start() && !run_one(own_worker_, lock, gives_up)) return drop_all();
      if (task_finished_.wait_for(lock, std::chrono::milliseconds(100), [&] { return !finished_.empty(); })) break;
      lock.unlock();
      const bool is_given_up = gives_up();
      lock.lock();
      if (is_given_up) return drop_all();
    }
    Finished finished = std::move(finished_.front());
    finished_.pop_front();
    if (finished.failure) std::rethrow_exception(finished.failure);
    return std::move(finished.result);
  }

  std::vector<Document> take_interim() override {
    const std::scoped_lock lock(mutex_);
    return std::exchange(interim_, {});
  }

  void cancel() override {
    const std::scoped_lock lock(mutex_);
    drop_all();
  }

 private:
  struct Finished {
    TaskResult result;
    std::exception_ptr failure;
  };

  struct Abandoned {};

  [[nodiscard]] bool may_start() const {
    return !waiting_.empty() && (busy_cores_ == 0 || busy_cores_ + waiting_.front().size.cores <= threads_);
  }

  std::nullopt_t drop_all() {
    waiting_.clear();
    finished_.clear();
    ++cancellations_;
    return std::nullopt;
  }

  /// False if the task was abandoned.
  bool run_one(const Worker& worker, std::unique_lock<std::mutex>& lock, const std::function<bool()>& gives_up) {
    const Task task = std::move(waiting_.front());
    waiting_.pop_front();
    const int cancellations = cancellations_;
    busy_cores_ += task.size.cores;
    lock.unlock();
    Finished finished{{task.id, {}}, nullptr};
    std::exception_ptr callers_failure;  // it must not pass for the task's own
    const auto checkpoint = [&] {
      try {
        if (cancellations == cancellations_ && !gives_up()) return;
      } catch (...) {
        callers_failure = std::current_exception();
      }
      throw Abandoned();
    };
    const TaskLink link{checkpoint, [&](Document sent) {
                          const std::scoped_lock sending(mutex_);
                          interim_.push_back(std::move(sent));
                        }};
    bool is_abandoned = false;
    try {
      finished.result.output = worker(task, link);
    } catch (const Abandoned&) {
      is_abandoned = true;
    } catch (...) {
      finished.failure = std::current_exception();
    }
    lock.lock();
    busy_cores_ -= task.size.cores;
    if (!waiting_.empty()) task_submitted_.notify_all();
    if (callers_failure) std::rethrow_exception(callers_failure);
    if (is_abandoned) return false;
    if (cancellations == cancellations_) finished_.push_back(std::move(finished));
    task_finished_.notify_one();
    return true;
  }

  int threads_;
  int busy_cores_ = 0;
  std::mutex mutex_;
  std::condition_variable_any task_submitted_;
  std::condition_variable task_finished_;
  std::deque<Task> waiting_;
  std::deque<Finished> finished_;
  std::vector<Document> interim_;
  std::atomic<int> cancellations_ = 0;
  Worker own_worker_;
  std::vector<std::jthread> helpers_;  // last, so that they stop before the rest goes away
};

}  // namespace

std::unique_ptr<Executor> make_thread_executor(int threads, const std::function<Worker()>& make_worker) {
  return std::make_unique<ThreadExecutor>(threads, make_worker);
}

}  // namespace druse
