#include "farm/slurm/allocation.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <random>

#include "base/text.hpp"

namespace druse {
namespace {

constexpr double seconds_between_questions = 60;

/// The search stops this long before the limit, or a tenth of the limit if that is less.
constexpr double seconds_to_stop = 60;

/// With no command to run, the job outlives the loss of any one node.
Arguments salloc_words(const FarmSettings& settings, const std::string& name) {
  const Arguments own = settings.options.texts();
  const auto has_any = [&](std::string_view prefixes) {
    return std::ranges::any_of(own, [&](const std::string& option) {
      return std::ranges::any_of(split(prefixes), [&](std::string_view prefix) { return option.starts_with(prefix); });
    });
  };
  Arguments words = {"salloc", "--no-shell", "--no-kill", fmt::format("--nodes={}", settings.nodes)};
  if (!has_any("--ntasks -n --cpus-per-task -c --oversubscribe")) {
    words.emplace_back("--exclusive");
    if (!has_any("--mem")) words.emplace_back("--mem=0");
  }
  if (settings.minutes() > 0) words.push_back(fmt::format("--time={}", settings.minutes()));
  if (!settings.partition.empty()) words.push_back("--partition=" + settings.partition);
  if (!settings.account.empty()) words.push_back("--account=" + settings.account);
  words.insert(words.end(), own.begin(), own.end());
  words.push_back("--job-name=" + name);  // last, since the janitor goes by it
  return words;
}

ProgramResult ask_slurm(Arguments words) { return run_program({.words = std::move(words), .hides_slurm = true}); }

/// Of scontrol's Key=value. Names and comments are free text, so the line must start as expected.
std::string_view scontrol_field(std::string_view line, std::string_view key) {
  for (const auto word : split(line)) {
    if (word.starts_with(key)) return word.substr(key.size());
  }
  return {};
}

/// "0-3,8" has five.
int count_in_ranges(std::string_view ranges) {
  long count = 0;
  for (const auto range : split(ranges, ",")) {
    const Words ends = split(range, "-");
    count += ends.empty() ? 0 : parse_integer(ends.back()).value_or(0) - parse_integer(ends[0]).value_or(0) + 1;
  }
  return static_cast<int>(count);
}

}  // namespace

Allocation::Allocation(const FarmSettings& settings, FarmHost host)
    : host_(std::move(host)), id_(environment_variable("SLURM_JOB_ID").value_or("")) {
  if (id_.empty()) request(settings);
  read_threads_per_core();
  // Nodes may still be booting.
  for (const Stopwatch clock; !read_job() || state_ == "CONFIGURING"; host_.pause(1)) {
    if (state_.empty() && clock.seconds() > 30) fail("scontrol does not answer about Slurm's job {}", id_);
  }
  check();
  int cores = 0;
  for (const auto& node : nodes_) cores += node.second;
  host_.say(fmt::format("{} Slurm's job {} has {} cores on {} node{}.", janitor_ ? "Granted:" : "Running within a job:",
                        id_, cores, nodes_.size(), nodes_.size() == 1 ? "" : "s"));
}

void Allocation::request(const FarmSettings& settings) {
  const std::string name = fmt::format("druse-{:08x}", std::random_device()());
  // Steps whose search has died end by themselves, and get some seconds to clean up. The second scancel is for a
  // request that was still on its way.
  janitor_.emplace(R"sh(user=$(id -un); job=$(squeue --noheader --user="$user" --name="$1" --format=%i)
for i in $(seq 15); do
  [ -n "$job" ] && squeue --noheader --steps --jobs="$job" --format=%j | grep -qx druse && sleep 0.4 || break
done
scancel --user="$user" --name="$1"
for i in $(seq 60); do
  sleep 0.2; [ -z "$(squeue --noheader --user="$user" --name="$1")" ] && break
  [ $((i % 10)) = 1 ] && scancel --user="$user" --name="$1"
done)sh",
                   Arguments{name});
  Child salloc({.words = salloc_words(settings, name), .hides_slurm = true});
  std::string said;
  for (bool has_told = false; !salloc.wait(0.1);) {
    salloc.errors.receive_some(said);
    if (host_.is_interrupted()) salloc.send_signal(SIGTERM);
    host_.pause(0);
    if (has_told || !holds(said, "Pending job allocation")) continue;
    host_.say(fmt::format("Waiting for Slurm to grant {} node{}, as {}.", settings.nodes,
                          settings.nodes == 1 ? "" : "s", name));
    has_told = true;
  }
  salloc.errors.receive_some(said);
  constexpr std::string_view granted = "Granted job allocation ";
  if (salloc.wait(0) != 0 || !holds(said, granted)) fail("Slurm gave no allocation: {}", last_lines(said, 4));
  id_ = before(std::string_view(said).substr(said.find(granted) + granted.size()), " \n");
}

void Allocation::read_threads_per_core() {
  const ProgramResult answer = ask_slurm({"sinfo", "--all", "--noheader", "--Node", "--format=%N %Z"});
  for (const auto line : split(answer.output, "\n")) {
    const Words words = split(line);
    const long threads = words.size() == 2 ? parse_integer(words[1]).value_or(1) : 1;
    if (threads > 1) threads_per_core_[std::string(words[0])] = static_cast<int>(threads);
  }
}

bool Allocation::read_job() {
  since_asked_.restart();
  const ProgramResult answer = ask_slurm({"scontrol", "--details", "show", "job", id_});
  if (holds(answer.errors, "Invalid job id")) fail("Slurm's job {} is over; the same command resumes in another", id_);
  if (answer.exit_code != 0) return false;
  Nodes found;
  for (const auto whole : split(answer.output, "\n")) {
    const auto line = trimmed(whole);
    if (line.starts_with("JobId=") && !found.empty()) break;  // the rest of an array
    if (line.starts_with("JobState=")) state_ = scontrol_field(line, "JobState=");
    if (line.starts_with("ResizeTime=")) is_resized_ = true;
    if (line.starts_with("RunTime=")) {
      const double limit = seconds_in_slurm_time(scontrol_field(line, "TimeLimit=")).value_or(1e12);
      seconds_left_ = limit - std::min(seconds_to_stop, limit / 10) -
                      seconds_in_slurm_time(scontrol_field(line, "RunTime=")).value_or(0);
    }
    if (!line.starts_with("Nodes=")) continue;
    const std::string list(scontrol_field(line, "Nodes="));
    Arguments& names = names_of_lists_[list];
    if (names.empty()) {
      const std::string listed = holds(list, "[") ? ask_slurm({"scontrol", "show", "hostnames", list}).output : list;
      for (const auto name : split(listed, ",\n")) names.emplace_back(name);
    }
    for (const std::string& name : names) {
      const int threads = threads_per_core_.contains(name) ? threads_per_core_[name] : 1;
      found[name] = std::max(1, count_in_ranges(scontrol_field(line, "CPU_IDs=")) / threads);
    }
  }
  for (const auto& [name, cores] : nodes_) {
    if (found.contains(name) || state_ != "RUNNING") continue;
    host_.say(fmt::format("Node {} has left the job.", name));
    is_resized_ = true;
  }
  nodes_ = std::move(found);
  since_answered_.restart();
  return true;
}

void Allocation::check(bool is_in_doubt) {
  is_in_doubt_ = is_in_doubt_ || is_in_doubt;
  if (since_asked_.seconds() > (is_in_doubt_ ? 0.5 : seconds_between_questions) && read_job()) is_in_doubt_ = false;
  if (state_ == "TIMEOUT" || since_answered_.seconds() > seconds_left_)
    fail("the time of Slurm's job {} is up; the same command resumes", id_);
  if (state_ != "RUNNING" && state_ != "SUSPENDED" && state_ != "RESIZING")
    fail("Slurm's job {} is {}; the same command resumes in another", id_, lowercase(state_));
}

Arguments Allocation::step_options(const Arguments& nodes, int tasks, int cores_each) const {
  Arguments options = step_options_in(id_, nodes, tasks, cores_each);
  if (is_resized_) {
    // Overlapping steps would all be bound to the same cores.
    std::erase_if(options,
                  [](const std::string& option) { return option == "--exact" || option.starts_with("--cpus-"); });
    options.insert(options.end(), {"--overlap", "--cpu-bind=none"});
  } else if (threads_per_core_.contains(nodes.at(0))) {
    options.emplace_back("--threads-per-core=1");
  }
  return options;
}

Arguments step_options_in(const std::string& job, const Arguments& nodes, int tasks, int cores_each) {
  // Without --exact and --mem=0, the first step on a node would keep the others waiting.
  return {"--jobid=" + job,
          fmt::format("--nodelist={}", fmt::join(nodes, ",")),
          fmt::format("--nodes={}", nodes.size()),
          fmt::format("--ntasks={}", tasks),
          fmt::format("--cpus-per-task={}", cores_each),
          "--exact",
          "--mem=0",
          "--export=ALL",
          "--kill-on-bad-exit=1"};
}

Launch step_launch(const FarmSettings& settings, const Arguments& options, const std::string& script) {
  Launch launch{.words = {"srun", "--job-name=druse", "--mpi=none"}, .hides_slurm = true};
  for (const Arguments& more : {options, settings.step_options.texts(), Arguments{"bash", "-c", script}})
    launch.words.insert(launch.words.end(), more.begin(), more.end());
  return launch;
}

std::string describe_allocation(const FarmSettings& settings) {
  if (const auto id = environment_variable("SLURM_JOB_ID"))
    return fmt::format("# The search runs within Slurm's job {}, and asks for no other.\n\n", *id);
  return fmt::format("# The allocation\n{}\n\n", shell_line(salloc_words(settings, "druse-ID")));
}

}  // namespace druse
