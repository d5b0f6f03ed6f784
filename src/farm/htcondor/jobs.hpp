#pragma once

#include "farm/htcondor/pool.hpp"

namespace druse {

/// Each worker is a job with one batch of tasks. HTCondor brings those to it as a file, and streams its output back.
std::unique_ptr<Scheduler> make_job_scheduler(const FarmSettings& settings, std::unique_ptr<Pool> pool,
                                              const FarmHost& host);

std::string job_script(const FarmSettings& settings);
std::string describe_job(const FarmSettings& settings, TaskSize size);

}  // namespace druse
