#include "farm/htcondor/jobs.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "base/clock.hpp"
#include "base/scratch.hpp"
#include "base/text.hpp"

namespace druse {
namespace {

constexpr int usual_most_jobs = 500;
constexpr int jobs_for_an_empty_pool = 16;  // its machines may come once jobs wait
constexpr double seconds_to_end = 2;        // for a job that has given all its results

/// The numbers of the events in a job's log that end its run.
enum class JobEvent : std::uint8_t {
  not_executable = 2,
  evicted = 4,
  terminated = 5,
  shadow_failed = 7,
  removed = 9,
  held = 12,
  lost = 24
};

bool has_own_pool(const FarmSettings& settings) { return settings.chosen_kind() == FarmKind::slurm_and_htcondor; }

std::string queue_row(const FarmSettings& settings, const std::string& worker, TaskSize size,
                      const NodeNames& avoided) {
  std::string requirement = "true";
  for (const std::string& node : avoided) {
    requirement += fmt::format(" && TARGET.{} =!= \"{}\"", has_own_pool(settings) ? own_node_attribute : "Machine",
                               without(node, "\"\\$ "));
  }
  // In the search's own pool, cores alone divide the nodes.
  const double megabytes = has_own_pool(settings) ? 1 : std::ceil(1000 * settings.memory * size.cores);
  return fmt::format("{} {} {} {}\n", worker, size.cores, megabytes, requirement);
}

/// It names no path and holds none of the user's text, but for the lines that are meant for it.
std::string submit_description(const FarmSettings& settings, std::string_view run, std::string_view rows) {
  std::string own;
  std::string requirements = "$(druse_nodes)";
  for (const std::string& line : settings.submit.texts()) {
    if (lowercase(trimmed(before(line, "="))) == "requirements") {
      requirements += fmt::format(" && ({})", trimmed(line.substr(line.find('=') + 1)));
    } else {
      own += line + "\n";
    }
  }
  return fmt::format(R"(executable = worker.sh
arguments = $(druse_worker).in $$({0})
transfer_input_files = setup, $(druse_worker).in
transfer_output_files = ""
should_transfer_files = YES
when_to_transfer_output = ON_EXIT
output = $(druse_worker).out
error = $(druse_worker).err
stream_output = true
log = events
request_cpus = $(druse_cores)
request_memory = $(druse_megabytes)
requirements = {1}
periodic_remove = JobStatus == 5 && time() - EnteredCurrentStatus > 600
notification = never
batch_name = druse
My.DruseRun = "{2}"
{3}queue druse_worker, druse_cores, druse_megabytes, druse_nodes from (
{4})
)",
                     has_own_pool(settings) ? own_node_attribute : "Machine", requirements, run, own, rows);
}

/// What has been added to a file since `offset`, which is moved on.
std::string read_on(const Path& file, std::size_t& offset) {
  std::error_code absent;
  const std::size_t size = std::filesystem::file_size(file, absent);
  if (absent || size <= offset) return {};
  std::string bytes(size - offset, '\0');
  std::ifstream stream(file, std::ios::binary);
  bytes.resize(stream.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes)).gcount());
  offset += bytes.size();
  return bytes;
}

class JobScheduler final : public Scheduler {
 public:
  JobScheduler(FarmSettings settings, std::unique_ptr<Pool> pool, FarmHost host)
      : settings_(std::move(settings)),
        host_(std::move(host)),
        pool_(std::move(pool)),
        folder_(pool_->place_for_files()),
        run_(folder_.path().filename()) {
    hand_to_htcondor(folder_.path());
    write("worker.sh", job_script(settings_));
    std::filesystem::permissions(folder_.path() / "worker.sh", std::filesystem::perms::owner_all);
    write("events", "");
    if (pool_->is_own()) return;  // its jobs end with it
    janitor_.emplace(R"sh(for i in $(seq 100); do
  [ $((i % 10)) = 1 ] && condor_rm -constraint "$1"
  left=$(condor_q -constraint "$1" -autoformat ProcId) && [ -z "$left" ] && break; sleep 0.3
done; rm -rf -- "$2")sh",
                     Arguments{fmt::format("DruseRun =?= \"{}\"", run_), folder_.path()});
  }

  [[nodiscard]] const Nodes& nodes() const override { return pool_->nodes(); }
  [[nodiscard]] bool keeps_workers() const override { return false; }

  [[nodiscard]] int slots(TaskSize size) const override {
    if (pool_->is_own()) return slots_on(nodes(), size);
    if (settings_.tasks > 0) return settings_.tasks;
    return nodes().empty() ? jobs_for_an_empty_pool : std::min(slots_on(nodes(), size), usual_most_jobs);
  }

  void prepare(std::string frames) override { write("setup", frames); }

  /// A slot goes straight on to a job that is waiting, and else is given up until the next negotiation.
  bool start(WorkerId worker, TaskSize size, const NodeNames& avoided) override {
    const int most = 2 * std::max(1, slots(size));
    if (std::ssize(jobs_) >= (pool_->is_own() || settings_.tasks > 0 ? most : std::min(most, usual_most_jobs)))
      return false;
    NodeNames unwanted = lost_nodes_;
    unwanted.insert(avoided.begin(), avoided.end());
    unsubmitted_[worker] = queue_row(settings_, std::to_string(worker), size, unwanted);
    jobs_[worker] = {};
    return true;
  }

  void send(WorkerId worker, std::string frames) override {
    write(fmt::format("{}.in", worker), frames);
    for (const auto* ending : {"out", "err"}) write(fmt::format("{}.{}", worker, ending), "");
  }

  void stop(WorkerId worker) override {
    if (jobs_.erase(worker) == 0) return;
    if (unsubmitted_.erase(worker) > 0) remove_files(worker);
    for (auto& [id, queued] : queue_) {
      if (queued.worker == worker) queued.since_stopped.emplace();
    }
  }

  void poll(double seconds, Listener& listener) override {
    pool_->check();
    if (nodes().size() < known_nodes_.size()) give_up_lost_nodes(listener);
    submit();
    remove_stopped_jobs();
    std::this_thread::sleep_for(std::chrono::duration<double>(std::min(seconds, 0.05)));
    if (since_read_.seconds() < 0.05) return;
    since_read_.restart();
    // Events first: all output that came before one must be heard before it.
    events_ += read_on(folder_.path() / "events", events_read_);
    std::vector<WorkerId> workers;
    workers.reserve(jobs_.size());
    for (const auto& entry : jobs_) workers.push_back(entry.first);
    for (const WorkerId worker : workers) read_output(worker, listener);
    for (std::size_t end = 0; (end = events_.find("\n...\n")) != std::string::npos; events_.erase(0, end + 5))
      take_event(std::string_view(events_).substr(0, end), listener);
  }

 private:
  struct Output {
    std::size_t read = 0;
    std::string node;
    bool is_placed = false;
  };

  /// A job that HTCondor still knows.
  struct Queued {
    WorkerId worker;
    std::optional<Stopwatch> since_stopped;
  };

  [[nodiscard]] Path file_of(WorkerId worker, std::string_view ending) const {
    return folder_.path() / fmt::format("{}.{}", worker, ending);
  }

  void write(const std::string& name, std::string_view content) const {
    write_text(folder_.path() / name, content);
    hand_to_htcondor(folder_.path() / name);
  }

  void remove_files(WorkerId worker) const {
    for (const auto* ending : {"in", "out", "err"}) std::filesystem::remove(file_of(worker, ending));
  }

  [[nodiscard]] ProgramResult ask(Arguments words, std::string_view input = {}) const {
    return run_program({std::move(words), folder_.path(), pool_->environment()}, input);
  }

  /// HTCondor keeps its claims on a dead node for a long time, and any job that has not spoken may be waiting on one.
  void give_up_lost_nodes(Listener& listener) {
    for (const auto& [name, cores] : std::exchange(known_nodes_, nodes())) {
      if (!nodes().contains(name)) lost_nodes_.insert(name);
    }
    for (const auto& [worker, output] : std::map(jobs_)) {
      if (!output.is_placed) listener.ended(worker, "a node has gone", true);
    }
  }

  /// Many at once, and at most a few times a second.
  void submit() {
    if (unsubmitted_.empty() || since_submitted_.seconds() < (since_refused_ ? 5 : 0.2)) return;
    std::string rows;
    for (const auto& entry : unsubmitted_) rows += entry.second;
    const ProgramResult result = ask({"condor_submit", "-terse", "-"}, submit_description(settings_, run_, rows));
    since_submitted_.restart();
    const auto cluster = parse_integer(before(last_lines(result.output, 1), "."));
    if (result.exit_code != 0 || !cluster) {
      if (!has_submitted_ || (since_refused_ && since_refused_->seconds() > settings_.patience))
        fail("condor_submit failed: {}", result.complaint());
      if (!since_refused_) host_.say(fmt::format("condor_submit failed, and is tried again: {}", result.complaint()));
      since_refused_ = since_refused_.value_or(Stopwatch());
      return;
    }
    since_refused_.reset();
    has_submitted_ = true;
    for (long process = 0; const auto& entry : std::exchange(unsubmitted_, {}))
      queue_[{*cluster, process++}] = {entry.first};
  }

  void remove_stopped_jobs() {
    if (since_removed_.seconds() < 0.5) return;
    since_removed_.restart();
    Arguments words = {"condor_rm"};
    for (auto& [id, queued] : queue_) {
      if (!queued.since_stopped || queued.since_stopped->seconds() < seconds_to_end) continue;
      words.push_back(fmt::format("{}.{}", id.first, id.second));
      queued.since_stopped.reset();
    }
    if (words.size() > 1) std::ignore = ask(words);
  }

  /// The first line names the node.
  void read_output(WorkerId worker, Listener& listener) {
    if (!jobs_.contains(worker)) return;
    Output& output = jobs_.at(worker);
    const std::string bytes = read_on(file_of(worker, "out"), output.read);
    if (!output.is_placed) {
      output.node += before(bytes, "\n");
      if (!holds(bytes, "\n")) return;
      output.is_placed = true;
      listener.placed(worker, output.node = last_lines(output.node, 1));
    }
    if (pool_->is_own() && !nodes().contains(output.node)) {
      listener.ended(worker, "its node has gone", true);
    } else if (!bytes.empty()) {
      listener.heard(worker, bytes);
    }
  }

  /// "005 (012.003.000) date time Job terminated.", and then its details.
  void take_event(std::string_view text, Listener& listener) {
    const Words head = split(before(text, ")"), " (.");
    const auto number = [&](std::size_t i) { return i < head.size() ? parse_integer(head[i]).value_or(-1) : -1; };
    const auto queued = queue_.find({number(1), number(2)});
    if (queued == queue_.end()) return;
    const WorkerId worker = queued->second.worker;
    const auto event = static_cast<JobEvent>(number(0));
    using enum JobEvent;
    if (std::ranges::count(std::array{not_executable, evicted, terminated, shadow_failed, removed, held, lost},
                           event) == 0)
      return;
    if (jobs_.contains(worker)) {
      const Words lines = split(text, "\n");
      const std::string said = last_lines(read_bytes(file_of(worker, "err"), 4000), 5);
      listener.ended(
          worker, fmt::format("{}{}{}", said, said.empty() ? "" : "\n", last_lines(lines[lines.size() > 1 ? 1 : 0], 1)),
          event == evicted || event == removed);
    }
    if (event != terminated && event != removed) return;
    queue_.erase(queued);
    remove_files(worker);
  }

  FarmSettings settings_;
  FarmHost host_;
  std::unique_ptr<Pool> pool_;
  Nodes known_nodes_ = pool_->nodes();
  NodeNames lost_nodes_;
  ScratchFolder folder_;
  std::string run_;
  std::optional<Janitor> janitor_;
  std::map<WorkerId, Output> jobs_;  ///< that have not been stopped
  std::map<WorkerId, std::string> unsubmitted_;
  std::map<std::pair<long, long>, Queued> queue_;
  std::string events_;
  std::size_t events_read_ = 0;
  bool has_submitted_ = false;
  Stopwatch since_submitted_, since_removed_, since_read_;
  std::optional<Stopwatch> since_refused_;
};

}  // namespace

std::unique_ptr<Scheduler> make_job_scheduler(const FarmSettings& settings, std::unique_ptr<Pool> pool,
                                              const FarmHost& host) {
  return std::make_unique<JobScheduler>(settings, std::move(pool), host);
}

std::string job_script(const FarmSettings& settings) {
  std::string script = "#!/bin/bash\necho \"$2\"\nexport DRUSE_NODE=$2\nexec < <(cat setup \"$1\")\n";
  // In the search's own pool, a job inherits all from the set-up that its node has run.
  FarmSettings own = settings;
  if (has_own_pool(settings)) own.setup = {};
  for (const auto* name : {"PATH", "LD_LIBRARY_PATH"}) {
    const auto value = has_own_pool(settings) ? std::nullopt : environment_variable(name);
    if (value) script += fmt::format("export {0}={1}${{{0}:+:${0}}}\n", name, shell_quoted(*value));
  }
  // They choose OpenBLAS's kernels, and so the last bits of a result.
  for (const auto* name : {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"}) {
    const auto value = has_own_pool(settings) ? std::nullopt : environment_variable(name);
    if (value) script += fmt::format("export {}={}\n", name, shell_quoted(*value));
  }
  return script + "[[ -w $HOME ]] || export HOME=$PWD\n" + own.worker_script() + "\n";
}

std::string describe_job(const FarmSettings& settings, TaskSize size) {
  return submit_description(settings, "ID", queue_row(settings, "WORKER", size, {}));
}

}  // namespace druse
