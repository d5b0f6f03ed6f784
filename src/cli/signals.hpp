#pragma once

#include <atomic>

namespace druse::cli {

/// From now on, the signals that ask a program to end only set this flag. A second Ctrl-C ends it at once.
const std::atomic<bool>& catch_interruptions();

}  // namespace druse::cli
