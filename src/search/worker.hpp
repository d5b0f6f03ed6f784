#pragma once

#include "search/problem.hpp"

namespace druse {

/// Does the tasks of a search, on a machine that has this many threads for all its workers. Whatever goes wrong with a
/// candidate costs that candidate alone: it comes back as failed. The problem must outlive it.
Worker make_worker(const Problem& problem, int threads);

}  // namespace druse
