#pragma once

#include <functional>

namespace druse {

/// The number asked for, or with 0 the cores that this process may run on.
int thread_count(int asked);

/// Calls work(0) ... work(count - 1) on several threads. Throws what the lowest failing index threw.
void parallel_for(int count, int threads, const std::function<void(int)>& work);

}  // namespace druse
