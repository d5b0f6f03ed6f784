#pragma once

#include "base/clock.hpp"
#include "base/scratch.hpp"
#include "farm/scheduler.hpp"

namespace druse {

/// The Slurm job that the search runs in, or else one that it asks for and gives back.
class Allocation {
 public:
  Allocation(const FarmSettings& settings, FarmHost host);

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] const Nodes& nodes() const { return nodes_; }

  /// The options of srun for a step with that many tasks of that many cores on these nodes.
  [[nodiscard]] Arguments step_options(const Arguments& nodes, int tasks, int cores_each) const;

  /// Once a job has lost a node, Slurm 22.05 no longer frees the cores of a step that ends. New steps then overlap.
  [[nodiscard]] bool is_resized() const { return is_resized_; }

  /// Asks Slurm now and then, or soon if there is reason to doubt. Throws if the job has ended, or is about to.
  void check(bool is_in_doubt = false);

 private:
  void request(const FarmSettings& settings);
  void read_threads_per_core();

  /// False if Slurm did not answer.
  bool read_job();

  FarmHost host_;
  std::optional<Janitor> janitor_;
  std::string id_;
  std::string state_;
  Nodes nodes_;
  std::map<std::string, int> threads_per_core_;
  std::map<std::string, Arguments> names_of_lists_;
  double seconds_left_ = 0;  ///< when Slurm last answered
  Stopwatch since_answered_, since_asked_;
  bool is_in_doubt_ = false, is_resized_ = false;
};

/// As Allocation::step_options(), for any job.
Arguments step_options_in(const std::string& job, const Arguments& nodes, int tasks, int cores_each);

/// srun for one worker, with the user's own options, which runs a script in bash.
Launch step_launch(const FarmSettings& settings, const Arguments& options, const std::string& script);

std::string describe_allocation(const FarmSettings& settings);

}  // namespace druse
