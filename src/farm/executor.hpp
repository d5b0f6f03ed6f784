#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "base/document.hpp"

namespace druse {

/// A piece of work that says all it needs, so that it gives the same result wherever it runs.
struct Task {
  std::int64_t id;
  std::string kind;
  Document input;
};

struct TaskResult {
  std::int64_t id;
  Document output;
};

/// Does tasks, one at a time. It may keep engines from one to the next.
using Worker = std::function<Document(const Task&)>;

class Executor {
 public:
  virtual ~Executor() = default;

  virtual void submit(Task task) = 0;

  /// Waits for any submitted task to finish. Throws what the worker threw.
  virtual TaskResult next() = 0;

  /// Drops all tasks that have not been returned yet.
  virtual void cancel() = 0;
};

/// Runs tasks on this machine. The caller's thread is one of the `threads`: it works while it waits in next().
std::unique_ptr<Executor> make_thread_executor(int threads, const std::function<Worker()>& make_worker);

}  // namespace druse
