#include "farm/scheduler.hpp"

#include <sys/resource.h>

#include <thread>

#include "farm/htcondor/jobs.hpp"
#include "farm/slurm/steps.hpp"

namespace druse {

void FarmHost::pause(double seconds) const {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  if (is_interrupted()) fail("interrupted while waiting for the cluster; the same command asks again");
}

int slots_on(const Nodes& nodes, TaskSize size) {
  int within_nodes = 0;
  int across_nodes = 0;
  for (int gathered = 0; const auto& [name, cores] : nodes) {
    within_nodes += cores / size.cores;
    gathered += cores;
    if (gathered < size.cores) continue;
    ++across_nodes;
    gathered = 0;
  }
  return within_nodes == 0 && size.starts_steps ? across_nodes : within_nodes;
}

std::unique_ptr<Scheduler> make_scheduler(const FarmSettings& settings, const FarmHost& host) {
  rlimit open_files{};  // a step takes three
  getrlimit(RLIMIT_NOFILE, &open_files);
  open_files.rlim_cur = std::max(open_files.rlim_cur, std::min<rlim_t>(open_files.rlim_max, 1U << 17U));
  setrlimit(RLIMIT_NOFILE, &open_files);
  if (settings.chosen_kind() == FarmKind::slurm) return make_step_scheduler(settings, host);
  const bool is_own = settings.chosen_kind() == FarmKind::slurm_and_htcondor;
  return make_job_scheduler(settings, is_own ? pool_in_allocation(settings, host) : existing_pool(), host);
}

std::string describe_submissions(const FarmSettings& settings,
                                 const std::vector<std::pair<std::string, TaskSize>>& sizes) {
  const FarmKind kind = settings.chosen_kind();
  std::string text =
      kind == FarmKind::slurm || kind == FarmKind::slurm_and_htcondor ? describe_allocation(settings) : "";
  if (kind == FarmKind::slurm_and_htcondor) text += describe_own_pool(settings);
  for (const auto& [name, size] : sizes) {
    text += fmt::format("# {}: {} core{} for each task\n", name, size.cores, size.cores == 1 ? "" : "s");
    if (kind != FarmKind::threads)
      text += (kind == FarmKind::slurm ? describe_step(settings, size) : describe_job(settings, size)) + "\n";
  }
  if (kind == FarmKind::htcondor || kind == FarmKind::slurm_and_htcondor)
    text += "# worker.sh\n" + job_script(settings);
  return text;
}

}  // namespace druse
