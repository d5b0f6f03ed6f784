#include "base/threads.hpp"

#include <sched.h>

#include <algorithm>
#include <thread>

namespace druse {

int thread_count(int asked) {
  if (asked > 0) return asked;
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace druse
