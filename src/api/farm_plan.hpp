#pragma once

#include "api/search_problem.hpp"
#include "farm/scheduler.hpp"
#include "search/runner.hpp"

// What follows for a search from where it runs.
namespace druse {

/// From farm.cores, and else from the engines and the nodes. Throws if the nodes, where known, cannot hold a task.
TaskSizes task_sizes(const PreparedSearch& search, const Nodes& nodes);

/// For --dry-run.
std::string describe_farm(const PreparedSearch& search);

/// Settles the window and the batch, where the user has not: as they are stored, or else to keep the slots busy.
void size_to_farm(PreparedSearch& search, const Document& stored, int slots);

/// All that a worker on another machine needs. It holds nothing of the store or the farm.
Document worker_setup(const PreparedSearch& search);
Worker worker_from(const Document& setup);

}  // namespace druse
