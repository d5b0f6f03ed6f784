#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/files.hpp"

namespace druse {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  void close();

  /// For sockets; neither waits. The first returns false at the end of the stream. The second drops from `bytes` what
  /// went out, or all if nobody listens.
  bool receive_some(std::string& bytes) const;
  void send_some(std::string_view& bytes) const;

 private:
  int number_;
};

using Arguments = std::vector<std::string>;

/// How to start a program. No shell reads its words.
struct Launch {
  Arguments words;
  Path folder;
  std::vector<std::string> environment;  ///< NAME=value, in place of any that is inherited

  /// Whether to leave out the variables by which Slurm and MPI tell a process of the step that it is in.
  bool hides_slurm = false;

  Path log;  ///< takes both output streams, if given

  /// From its first instant, so that a script cannot be ended before it has set its traps.
  bool blocks_signals = false;
};

/// A program in a session of its own, so that a terminal's signals reach Druse alone.
class Child {
 public:
  explicit Child(const Launch& launch);

  /// Closes its input, waits a few seconds, and then kills it.
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  Descriptor input, output, errors;

  /// The exit code, or 128 and the signal's number; nothing if it still runs after that long.
  std::optional<int> wait(double seconds);

  /// To its whole process group.
  void send_signal(int signal) const;

  /// Waits until all is sent, or nobody listens.
  void send(std::string_view bytes) const;

 private:
  pid_t id_ = 0;
  std::optional<int> exit_code_;
};

struct ProgramResult {
  int exit_code;
  std::string output, errors;

  /// The end of what it said, for a message.
  [[nodiscard]] std::string complaint() const;
};

/// Runs a program to its end, or for two minutes.
ProgramResult run_program(const Launch& launch, std::string_view input = {});

/// No child inherits a variable that holds this text, or an address with a password.
void withhold_from_children(std::string secret);

std::optional<std::string> environment_variable(const char* name);

/// The running executable.
Path own_program();

/// For a POSIX shell, which reads them back as these very words.
std::string shell_quoted(std::string_view word);
std::string shell_line(std::span<const std::string> words);

}  // namespace druse
