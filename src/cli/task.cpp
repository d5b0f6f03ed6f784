#include <unistd.h>

#include "api/farm_plan.hpp"
#include "cli/command.hpp"
#include "cli/signals.hpp"
#include "farm/frames.hpp"

namespace druse::cli {
namespace {

class TaskCommand final : public FileCommand {
 public:
  [[nodiscard]] Description describe() const override {
    return {"task", "Do the tasks that come on standard input. A search starts this on its nodes.", {}, "task"};
  }

  void declare(Settings& /*settings*/) override {}

  Output run() override {
    if (isatty(STDIN_FILENO) != 0) fail("task is for a search to start on its nodes; see the [farm] table");
    const std::atomic<bool>& is_interrupted = catch_interruptions();
    serve_tasks(STDIN_FILENO, STDOUT_FILENO, worker_from, [&] { return is_interrupted.load(); });
    if (is_interrupted) fail("the worker was ended by a signal");
    return {};
  }
};

}  // namespace

std::unique_ptr<Command> task_command() { return std::make_unique<TaskCommand>(); }

}  // namespace druse::cli
