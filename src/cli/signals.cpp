#include "cli/signals.hpp"

#include <csignal>

namespace druse::cli {
namespace {

std::atomic<bool> was_signalled = false;

extern "C" void interrupt(int signal) {
  was_signalled = true;
  if (signal == SIGINT) std::signal(signal, SIG_DFL);
}

}  // namespace

const std::atomic<bool>& catch_interruptions() {
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU}) std::signal(signal, interrupt);
  if (std::signal(SIGHUP, interrupt) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // as under nohup
  return was_signalled;
}

}  // namespace druse::cli
