#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/document.hpp"
#include "base/fault.hpp"

namespace druse {

struct TaskSize {
  int cores = 1;
  bool starts_steps = false;  ///< it claims its cores by an srun of its own, and so may span nodes

  bool operator==(const TaskSize&) const = default;
};

/// A piece of work that says all it needs, so that it gives the same result wherever it runs.
struct Task {
  std::int64_t id;
  std::string kind;
  Document input;
  TaskSize size{};
  bool is_short = false;  ///< so that it may travel in a batch

  /// What it sent in the meantime on earlier tries, which ended too soon.
  std::vector<Document> earlier;
};

struct TaskResult {
  std::int64_t id;
  Document output;
};

/// An output may say that its task came to a Fault, whose message is then its "note". A farm tries such a task again
/// while there is hope. A task that keeps losing its worker gets an output that says no more than that.
inline void mark_fault(Document& output, Hope hope) { output["fault"] = hope; }
inline std::optional<Hope> fault_in(const Document& output) {
  return output.contains("fault") ? std::optional(output.at("fault").get<Hope>()) : std::nullopt;
}

/// What a task may use while it runs.
struct TaskLink {
  /// A long task calls this every so often. It throws if the result is no longer wanted.
  std::function<void()> checkpoint;

  /// Hands over work that is worth keeping even if the task never ends.
  std::function<void(Document)> send_interim;
};

/// Does tasks, one at a time. It may keep engines from one to the next.
using Worker = std::function<Document(const Task&, const TaskLink&)>;

class Executor {
 public:
  virtual ~Executor() = default;

  virtual void submit(Task task) = 0;

  /// Waits for any submitted task to finish. Throws what the worker threw. While tasks take long, it asks `gives_up`
  /// now and then; if that says yes, it cancels them all and returns nothing.
  virtual std::optional<TaskResult> next(const std::function<bool()>& gives_up) = 0;

  /// What tasks have sent since the last call. `gives_up` may call it.
  virtual std::vector<Document> take_interim() = 0;

  /// Drops all tasks that have not been returned yet.
  virtual void cancel() = 0;
};

/// Runs tasks on this machine, as many as their cores allow. The caller's thread is one of the `threads`: it works
/// while it waits in next().
std::unique_ptr<Executor> make_thread_executor(int threads, const std::function<Worker()>& make_worker);

}  // namespace druse
