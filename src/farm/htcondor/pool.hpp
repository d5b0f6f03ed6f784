#pragma once

#include "farm/scheduler.hpp"

namespace druse {

/// An HTCondor pool to submit to.
class Pool {
 public:
  virtual ~Pool() = default;

  [[nodiscard]] virtual const Nodes& nodes() const = 0;

  /// What HTCondor's commands need in their environment to reach it.
  [[nodiscard]] virtual Arguments environment() const { return {}; }

  /// Where the folder of the jobs' files belongs. A job that is ending may still write to that.
  [[nodiscard]] virtual Path place_for_files() const;

  /// Whether it is the search's own, so that a node that it does not list has gone.
  [[nodiscard]] virtual bool is_own() const { return false; }

  /// Throws if it has ended, or is about to.
  virtual void check() {}
};

/// The one that condor_submit reaches from here.
std::unique_ptr<Pool> existing_pool();

/// One that lives in a Slurm allocation, with its manager on this machine, and goes away with it.
std::unique_ptr<Pool> pool_in_allocation(const FarmSettings& settings, const FarmHost& host);
std::string describe_own_pool(const FarmSettings& settings);

/// The machines that have joined a pool. They are named by this attribute.
Nodes machines_in_pool(const Arguments& environment, const std::string& attribute);

/// The attribute in the search's own pool, where it holds Slurm's names.
inline constexpr const char* own_node_attribute = "DruseNode";

/// For HTCondor's files. It expands macros in paths, so only a plain one will do.
Path plain_temporary_folder();

/// HTCondor never works as root, but as this user and group instead.
inline constexpr int nobody_id = 65534;
void hand_to_htcondor(const Path& file);

}  // namespace druse
