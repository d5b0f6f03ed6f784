#pragma once

#include "farm/slurm/allocation.hpp"

namespace druse {

/// Each worker is an srun step that lasts, and speaks over its standard input and output.
std::unique_ptr<Scheduler> make_step_scheduler(const FarmSettings& settings, const FarmHost& host);

std::string describe_step(const FarmSettings& settings, TaskSize size);

}  // namespace druse
