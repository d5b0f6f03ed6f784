#include "farm/node_health.hpp"

#include <algorithm>

namespace druse {
namespace {

constexpr int most_strikes = 3;  // in a row
constexpr std::size_t most_nodes_without_a_start = 10;

}  // namespace

void NodeHealth::has_started(const std::string& node) { started_.insert(node); }

void NodeHealth::has_succeeded(const std::string& node, const NodeNames& failed_on) {
  strikes_.erase(node);
  for (const std::string& other : failed_on) {
    if (other != node && ++strikes_[other] >= most_strikes) exclude(other, "tasks fail there that succeed elsewhere");
  }
}

void NodeHealth::has_failed_to_start(const std::string& node, const std::string& why) {
  if (++strikes_[node] < most_strikes) return;
  const bool is_general = started_.empty() && excluded_.size() >= most_nodes_without_a_start;
  if (node.empty() || is_general || !exclude(node, "no worker starts there: " + why))
    fail("no worker could be started{}: {}", node.empty() ? "" : " on " + node, why);
}

bool NodeHealth::exclude(const std::string& node, const std::string& why) {
  if (excluded_.contains(node)) return true;
  const auto is_other = [&](const std::string& name) { return name != node && !excluded_.contains(name); };
  if (std::ranges::none_of(usable(), is_other, &Nodes::value_type::first) &&
      (scheduler_.keeps_workers() || std::ranges::none_of(started_, is_other)))
    return false;
  excluded_.insert(node);
  host_.say(fmt::format("Node {} gets no more tasks, because {}.", node, why));
  return true;
}

Nodes NodeHealth::usable() const {
  Nodes nodes = scheduler_.nodes();
  std::erase_if(nodes, [&](const auto& entry) { return excluded_.contains(entry.first); });
  return nodes;
}

bool NodeHealth::has_room_for(TaskSize size) const {
  const Nodes nodes = usable();
  return slots_on(nodes, size) > 0 || (nodes.empty() && !scheduler_.keeps_workers());
}

bool NodeHealth::knows_node_besides(const NodeNames& nodes, TaskSize size) const {
  Nodes others = usable();
  std::erase_if(others, [&](const auto& entry) {
    return nodes.contains(entry.first) || (!size.starts_steps && !started_.contains(entry.first));
  });
  return slots_on(others, size) > 0;
}

}  // namespace druse
