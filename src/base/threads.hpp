#pragma once

namespace druse {

/// The number asked for, or with 0 the cores that this process may run on.
int thread_count(int asked);

}  // namespace druse
