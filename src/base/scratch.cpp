#include "base/scratch.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <random>

#include "base/error.hpp"
#include "base/text.hpp"

namespace druse {
namespace {

Launch waiting_shell(std::string_view script, const Arguments& arguments) {
  Launch launch{.words = {"/bin/sh", "-c", fmt::format("trap '' HUP INT TERM USR1; read -r _\n{}", script), "janitor"},
                .folder = "/",
                .log = "/dev/null",
                .blocks_signals = true};
  launch.words.insert(launch.words.end(), arguments.begin(), arguments.end());
  return launch;
}

Descriptor locked_folder(const Path& folder) {
  Descriptor opened(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (flock(opened.number(), LOCK_EX | LOCK_NB) != 0) opened.close();
  return opened;
}

void remove_orphans(const Path& parent, const std::string& stem) {
  constexpr std::time_t time_to_lock = 60;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(parent, ignored)) {
    struct stat status{};
    if (entry.path().filename().string().starts_with(stem) && lstat(entry.path().c_str(), &status) == 0 &&
        status.st_uid == geteuid() && status.st_mtime < std::time(nullptr) - time_to_lock &&
        locked_folder(entry.path()).is_open())
      std::filesystem::remove_all(entry.path(), ignored);
  }
}

Path name_for_scratch(const Path& parent, std::string_view prefix) {
  // Named by the host, because locks need not reach from one to another.
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const std::string stem = fmt::format("{}druse-scratch-{:.6}-", prefix, content_hash(host.data()));
  remove_orphans(parent, stem);
  std::random_device entropy;
  return std::filesystem::absolute(parent / fmt::format("{}{:08x}{:08x}", stem, entropy(), entropy()));
}

/// The folder, and its link in the ledger if there is one.
Arguments traces_of(const Path& folder) {
  Arguments traces = {folder};
  if (const auto ledger = environment_variable("DRUSE_SCRATCH_LEDGER")) traces.push_back(*ledger / folder.filename());
  return traces;
}

}  // namespace

Janitor::Janitor(std::string_view script, const Arguments& arguments) : shell_(waiting_shell(script, arguments)) {}

Janitor::~Janitor() {
  shell_.input.close();
  shell_.wait(120);
}

// The folder is made last, so that it is never without those who would remove it.
ScratchFolder::ScratchFolder(const Path& parent, std::string_view prefix)
    : path_(name_for_scratch(parent, prefix)),
      janitor_(R"(rm -rf -- "$1" || { sleep 4; rm -rf -- "$1"; } && rm -f -- "$@")", traces_of(path_)) {
  const Arguments traces = traces_of(path_);
  std::error_code no_ledger;
  if (traces.size() > 1) std::filesystem::create_symlink(path_, traces[1], no_ledger);
  if (mkdir(path_.c_str(), S_IRWXU) != 0)
    fail("cannot make a scratch folder in {}: {}", parent.string(), last_system_error());
  lock_ = locked_folder(path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code left_to_the_janitor;
  std::filesystem::remove_all(path_, left_to_the_janitor);
}

}  // namespace druse
