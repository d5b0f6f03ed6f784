#include "base/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <set>
#include <thread>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace druse {
namespace {

std::mutex secrets_mutex;
std::set<std::string> secrets;

bool describes_step(std::string_view variable) {
  const auto starts = [&](std::string_view prefix) { return variable.starts_with(prefix); };
  return std::ranges::any_of(split("SLURM_ SRUN_ PMI_ PMIX_"), starts) &&
         std::ranges::none_of(split("SLURM_CONF SLURM_JWT SLURM_MPI_TYPE PMIX_MCA_"), starts);
}

Arguments environment_for(const Launch& launch) {
  const std::scoped_lock lock(secrets_mutex);
  Arguments variables = launch.environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const std::string_view value = variable.substr(variable.find('=') + 1);
    const auto replaces = [&](const std::string& own) { return before(own, "=") == before(variable, "="); };
    // A short password may be part of anything.
    const auto is_told = [&](const std::string& secret) {
      return secret.size() < 8 ? value == secret : value.find(secret) != std::string_view::npos;
    };
    const bool is_secret =
        variable.starts_with("DRUSE_MONGO_PASSWORD=") || without_passwords(value) != value ||
        (std::ranges::any_of(secrets, is_told) && !variable.starts_with("PATH=") && !variable.starts_with("HOME="));
    if (!is_secret && std::ranges::none_of(launch.environment, replaces) &&
        !(launch.hides_slurm && describes_step(variable)))
      variables.emplace_back(variable);
  }
  return variables;
}

std::vector<char*> pointers_to(Arguments& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

/// Returns the far end. Unlike a pipe, a socket can be written to without the risk of SIGPIPE.
Descriptor connect_stream(Descriptor& near) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail("cannot start a program: {}", last_system_error());
  near = Descriptor(ends[0]);
  return Descriptor(ends[1]);
}

}  // namespace

void Descriptor::close() {
  if (is_open()) ::close(std::exchange(number_, -1));
}

bool Descriptor::receive_some(std::string& bytes) const {
  std::array<char, 1U << 16U> chunk;
  const ssize_t count = recv(number_, chunk.data(), chunk.size(), MSG_DONTWAIT);
  if (count > 0) bytes.append(chunk.data(), count);
  return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
}

void Descriptor::send_some(std::string_view& bytes) const {
  const ssize_t count = ::send(number_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (count >= 0) bytes.remove_prefix(count);
  if (count < 0 && errno != EAGAIN && errno != EINTR) bytes = {};
}

Child::Child(const Launch& launch) {
  Arguments words = launch.words;
  Arguments variables = environment_for(launch);
  std::array<Descriptor, 3> streams;
  streams[0] = connect_stream(input);
  if (launch.log.empty()) {
    streams[1] = connect_stream(output);
    streams[2] = connect_stream(errors);
  } else {
    streams[1] = Descriptor(open(launch.log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
    if (!streams[1].is_open()) fail("cannot write {}: {}", launch.log.string(), last_system_error());
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i)
    posix_spawn_file_actions_adddup2(&actions, streams[streams[i].is_open() ? i : 1].number(), i);
  if (!launch.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, launch.folder.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t endings;
  sigemptyset(&endings);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGUSR1}) sigaddset(&endings, signal);
  posix_spawnattr_setsigmask(&attributes, &endings);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | (launch.blocks_signals ? POSIX_SPAWN_SETSIGMASK : 0));
  const int error = posix_spawnp(&id_, words.at(0).c_str(), &actions, &attributes, pointers_to(words).data(),
                                 pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOENT) fail("cannot start {}: it is not on the PATH", words[0]);
  if (error != 0) fail("cannot start {}: {}", words[0], std::generic_category().message(error));
}

Child::~Child() {
  input.close();
  if (wait(5)) return;
  send_signal(SIGKILL);
  wait(5);
}

std::optional<int> Child::wait(double seconds) {
  for (const Stopwatch clock; !exit_code_;) {
    int status = 0;
    if (waitpid(id_, &status, WNOHANG) != 0)
      return exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    if (clock.seconds() >= seconds) break;
    std::this_thread::sleep_for(std::chrono::duration<double>(std::clamp(clock.seconds() / 20, 3e-4, 0.02)));
  }
  return exit_code_;
}

void Child::send_signal(int signal) const {
  if (!exit_code_) kill(-id_, signal);
}

void Child::send(std::string_view bytes) const {
  for (pollfd ready{input.number(), POLLOUT, 0}; !bytes.empty(); input.send_some(bytes)) poll(&ready, 1, -1);
}

std::string ProgramResult::complaint() const {
  const std::string said = last_lines(trimmed(errors).empty() ? output : errors, 6);
  return said.empty() ? fmt::format("exit code {}", exit_code) : said;
}

ProgramResult run_program(const Launch& launch, std::string_view input) {
  constexpr double longest = 120;
  Child child(launch);
  ProgramResult result{};
  for (const Stopwatch clock; child.output.is_open() || child.errors.is_open();) {
    if (input.empty()) child.input.close();
    std::array<pollfd, 3> streams = {
        {{child.input.number(), POLLOUT, 0}, {child.output.number(), POLLIN, 0}, {child.errors.number(), POLLIN, 0}}};
    if (poll(streams.data(), streams.size(), 1000) == 0 && child.wait(0)) break;  // it left a daemon behind
    if (streams[0].revents != 0) child.input.send_some(input);
    if (streams[1].revents != 0 && !child.output.receive_some(result.output)) child.output.close();
    if (streams[2].revents != 0 && !child.errors.receive_some(result.errors)) child.errors.close();
    if (clock.seconds() < longest) continue;
    child.send_signal(SIGKILL);
    result.errors += "\nit did not answer in two minutes";
    break;
  }
  result.exit_code = child.wait(longest).value_or(128 + SIGKILL);
  return result;
}

void withhold_from_children(std::string secret) {
  const std::scoped_lock lock(secrets_mutex);
  if (!secret.empty()) secrets.insert(std::move(secret));
}

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing in Druse changes the environment
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

Path own_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::string shell_quoted(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=/.,:@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  return "'" + replaced(word, "'", "'\\''") + "'";
}

std::string shell_line(std::span<const std::string> words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_quoted(word);
  return line;
}

}  // namespace druse
