#include "farm/slurm/steps.hpp"

#include <fmt/ranges.h>
#include <sys/epoll.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <deque>

#include "base/text.hpp"

namespace druse {
namespace {

/// A worker that was told to stop gets this long before its step is killed, and as long again before srun is.
constexpr double seconds_of_grace = 8;

using StepOptions = std::function<Arguments(const Arguments& nodes, int tasks, int cores_each)>;

/// The worker of a task that starts steps of its own takes no cores. It is told where those belong.
Launch worker_launch(const FarmSettings& settings, TaskSize size, const Arguments& nodes, const StepOptions& options) {
  Arguments own = options({nodes[0]}, 1, size.starts_steps ? 1 : size.cores);
  if (size.starts_steps) own.emplace_back("--overlap");
  Launch launch = step_launch(settings, own, settings.worker_script());
  launch.environment = {"DRUSE_NODE=" + nodes[0]};
  if (!size.starts_steps) return launch;
  launch.environment.push_back(fmt::format("DRUSE_STEP={}\n{}", fmt::join(options(nodes, size.cores, 1), "\n"),
                                           fmt::join(settings.step_options.texts(), "\n")));
  if (const Arguments others(nodes.begin() + 1, nodes.end()); !others.empty()) {
    launch.environment.push_back(fmt::format("DRUSE_OTHER_NODES={}\n--overlap\n--mpi=none",
                                             fmt::join(options(others, static_cast<int>(others.size()), 1), "\n")));
  }
  return launch;
}

class StepScheduler final : public Scheduler {
 public:
  StepScheduler(const FarmSettings& settings, const FarmHost& host)
      : settings_(settings), allocation_(settings, host), events_(epoll_create1(EPOLL_CLOEXEC)) {}

  ~StepScheduler() override {
    for (auto& [id, step] : steps_) step.srun->input.close();
    const Stopwatch clock;
    for (auto& [id, step] : steps_) {
      if (!step.srun->wait(seconds_of_grace - clock.seconds())) step.srun->send_signal(SIGTERM);
    }
    for (auto& [id, step] : steps_) {
      if (!step.srun->wait(1.5 * seconds_of_grace - clock.seconds())) step.srun->send_signal(SIGKILL);
    }
  }
  StepScheduler(const StepScheduler&) = delete;
  StepScheduler& operator=(const StepScheduler&) = delete;

  [[nodiscard]] const Nodes& nodes() const override { return allocation_.nodes(); }
  [[nodiscard]] int slots(TaskSize size) const override { return slots_on(nodes(), size); }
  [[nodiscard]] bool keeps_workers() const override { return true; }

  void prepare(std::string frames) override { first_frames_ = std::make_shared<std::string>(std::move(frames)); }

  bool start(WorkerId worker, TaskSize size, const NodeNames& avoided) override {
    const Nodes taken = place(size, avoided);
    if (taken.empty()) return false;
    Arguments names;
    for (const auto& [name, cores] : taken) {
      names.push_back(name);
      busy_cores_[name] += cores;
    }
    auto srun = std::make_unique<Child>(
        worker_launch(settings_, size, names, std::bind_front(&Allocation::step_options, &allocation_)));
    Step& step = steps_[worker] = {
        .srun = std::move(srun), .cores = taken, .unsent = {first_frames_}, .starts_steps = size.starts_steps};
    watch(step.srun->input, worker, EPOLLOUT | EPOLLET);
    watch(step.srun->output, worker, EPOLLIN);
    watch(step.srun->errors, worker, EPOLLIN);
    newly_placed_.emplace_back(worker, names[0]);
    return true;
  }

  void send(WorkerId worker, std::string frames) override {
    Step& step = steps_.at(worker);
    step.unsent.push_back(std::make_shared<std::string>(std::move(frames)));
    flush(step);
  }

  void stop(WorkerId worker) override {
    if (!steps_.contains(worker) || stopping_.contains(worker)) return;
    unwatch(steps_.at(worker).srun->input);
    stopping_[worker].restart();
  }

  void poll(double seconds, Listener& listener) override {
    allocation_.check();
    for (const auto& [worker, node] : std::exchange(newly_placed_, {})) listener.placed(worker, node);
    if (allocation_.is_resized() && !std::exchange(knows_of_resizing_, true)) restart_blocked_steps(listener);
    // All of them, or a worker might be taken for silent.
    std::vector<epoll_event>& ready = ready_events_;
    ready.resize(3 * steps_.size() + 1);
    const int count = epoll_wait(events_.number(), ready.data(), static_cast<int>(ready.size()),
                                 static_cast<int>(1000 * (stopping_.empty() ? seconds : std::min(seconds, 0.02))));
    for (int i = 0; i < count; ++i) {
      const auto worker = static_cast<WorkerId>(ready[i].data.u64);
      if (steps_.contains(worker)) attend(worker, listener);
    }
    std::erase_if(stopping_, [&](const auto& entry) { return has_gone(entry.first, entry.second.seconds()); });
  }

 private:
  struct Step {
    std::unique_ptr<Child> srun;
    Nodes cores;
    std::deque<std::shared_ptr<const std::string>> unsent;
    std::size_t sent = 0;  ///< of the first of those
    std::string errors;
    bool starts_steps = false, has_spoken = false;
  };

  /// On the fullest node that has room, or else on whole nodes. Empty if that cannot be now.
  Nodes place(TaskSize size, const NodeNames& avoided) {
    Nodes fullest;
    Nodes whole;
    int least_free = std::numeric_limits<int>::max();
    int gathered = 0;
    bool must_span = size.starts_steps;
    for (const auto& [name, cores] : nodes()) {
      if (avoided.contains(name)) continue;
      const int free = cores - busy_cores_[name];
      must_span = must_span && cores < size.cores;
      if (free >= size.cores && free < least_free) {
        fullest = {{name, size.cores}};
        least_free = free;
      }
      if (must_span && free == cores && gathered < size.cores) gathered += whole[name] = cores;
    }
    return must_span && gathered >= size.cores ? whole : fullest;
  }

  void watch(const Descriptor& stream, WorkerId worker, std::uint32_t kinds) {
    epoll_event event{kinds, {.u64 = static_cast<std::uint64_t>(worker)}};
    if (epoll_ctl(events_.number(), EPOLL_CTL_ADD, stream.number(), &event) != 0)
      fail("cannot watch a step: {}", last_system_error());
  }

  void unwatch(Descriptor& stream) {
    epoll_ctl(events_.number(), EPOLL_CTL_DEL, stream.number(), nullptr);
    stream.close();
  }

  static void flush(Step& step) {
    while (!step.unsent.empty() && step.srun->input.is_open()) {
      std::string_view rest = std::string_view(*step.unsent.front()).substr(step.sent);
      step.srun->input.send_some(rest);
      step.sent = rest.empty() ? 0 : step.unsent.front()->size() - rest.size();
      if (!rest.empty()) return;
      step.unsent.pop_front();
    }
  }

  void attend(WorkerId worker, Listener& listener) {
    constexpr std::size_t kept_errors = 4000;
    Step& step = steps_.at(worker);
    Child& srun = *step.srun;
    flush(step);
    std::string bytes;
    if (srun.output.is_open() && !srun.output.receive_some(bytes)) unwatch(srun.output);
    if (srun.errors.is_open() && !srun.errors.receive_some(step.errors)) unwatch(srun.errors);
    step.errors.erase(0, step.errors.size() - std::min(step.errors.size(), kept_errors));
    step.has_spoken = step.has_spoken || !bytes.empty();
    if (!bytes.empty() && !stopping_.contains(worker)) listener.heard(worker, bytes);
    if (srun.output.is_open() || srun.errors.is_open() || stopping_.contains(worker)) return;
    stop(worker);
    allocation_.check(true);
    const bool has_left = !nodes().contains(step.cores.begin()->first);
    listener.ended(worker, step.errors.empty() ? "its step ended" : last_lines(step.errors, 6), has_left);
  }

  /// Those that asked, or will ask, for cores that Slurm takes to be busy.
  void restart_blocked_steps(Listener& listener) {
    for (const auto& [worker, step] : steps_) {
      if (stopping_.contains(worker) || (step.has_spoken && !step.starts_steps)) continue;
      stop(worker);
      listener.ended(worker, "", true);
    }
  }

  bool has_gone(WorkerId worker, double seconds) {
    Step& step = steps_.at(worker);
    if (!step.srun->wait(0)) {
      if (seconds > seconds_of_grace) step.srun->send_signal(seconds > 2 * seconds_of_grace ? SIGKILL : SIGTERM);
      return false;
    }
    for (const auto& [name, cores] : step.cores) busy_cores_[name] -= cores;
    steps_.erase(worker);
    return true;
  }

  FarmSettings settings_;
  Allocation allocation_;
  Descriptor events_;
  std::vector<epoll_event> ready_events_;
  std::shared_ptr<const std::string> first_frames_;
  std::map<WorkerId, Step> steps_;
  std::map<WorkerId, Stopwatch> stopping_;
  std::vector<std::pair<WorkerId, std::string>> newly_placed_;
  Nodes busy_cores_;
  bool knows_of_resizing_ = false;
};

}  // namespace

std::unique_ptr<Scheduler> make_step_scheduler(const FarmSettings& settings, const FarmHost& host) {
  return std::make_unique<StepScheduler>(settings, host);
}

std::string describe_step(const FarmSettings& settings, TaskSize size) {
  const StepOptions options = std::bind_front(step_options_in, "JOB");
  std::string text = shell_line(worker_launch(settings, size, {"NODE"}, options).words) + "\n";
  if (size.starts_steps)
    text += fmt::format("# The code's own srun gets: {}\n", shell_line(options({"NODES"}, size.cores, 1)));
  return text;
}

}  // namespace druse
