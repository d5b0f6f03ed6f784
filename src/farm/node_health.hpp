#pragma once

#include "farm/scheduler.hpp"

namespace druse {

/// Decides which nodes get no more tasks. The last one is never excluded.
class NodeHealth {
 public:
  NodeHealth(const Scheduler& scheduler, FarmHost host) : scheduler_(scheduler), host_(std::move(host)) {}

  [[nodiscard]] const NodeNames& excluded() const { return excluded_; }

  void has_started(const std::string& node);

  /// A failure counts against a node only once the same task has succeeded elsewhere.
  void has_succeeded(const std::string& node, const NodeNames& failed_on);

  /// Throws if it seems that no worker can start anywhere.
  void has_failed_to_start(const std::string& node, const std::string& why);

  /// False if it is the last.
  bool exclude(const std::string& node, const std::string& why);

  [[nodiscard]] bool has_room_for(TaskSize size) const;

  /// Whether a worker has started on some node that is none of these, and has the cores.
  [[nodiscard]] bool knows_node_besides(const NodeNames& nodes, TaskSize size) const;

 private:
  [[nodiscard]] Nodes usable() const;

  const Scheduler& scheduler_;
  FarmHost host_;
  NodeNames started_, excluded_;
  std::map<std::string, int> strikes_;
};

}  // namespace druse
