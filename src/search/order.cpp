#include "search/order.hpp"

#include "search/spin_orders.hpp"
#include "store/documents.hpp"

namespace druse {
namespace {

std::span<const double> entries_of(const Eigen::MatrixXd& matrix) {
  return {matrix.data(), matrix.data() + matrix.size()};
}

Eigen::MatrixXd square_matrix_in(const std::vector<double>& entries) {
  const long size = std::lround(std::sqrt(entries.size()));
  return Eigen::Map<const Eigen::MatrixXd>(entries.data(), size, size);
}

}  // namespace

Order Order::in(const Task& task, const Blocks& blocks) {
  if (task.kind != "evaluate" && task.kind != "relax") fail("unknown kind of task '{}'", task.kind);
  const Document& input = task.input;
  Order order{.origin = operator_named(input.at("operator").get<std::string>()),
              .stage = input.at("stage"),
              .seed = input.at("seed"),
              .units = input.at("units"),
              .multiple = input.at("multiple"),
              .group = input.at("group"),
              .doubling = input.at("doubling"),
              .symmetry = input.at("symmetry"),
              .parents = {},
              .packing = {blocks.cell(input.at("units")).elements(), input.at("volume"),
                          square_matrix_in(input.at("distances"))},
              .give_up_above = input.at("give_up_above"),
              .finish_below = input.at("finish_below")};
  for (const Document& parent : input.at("parents")) order.parents.push_back(unpacked_structure(parent.get_binary()));
  if (!input.contains("name")) return order;
  order.name = input.at("name");
  for (const Document& seen : input.at("known")) order.known.push_back(evaluation_in(seen).seen);
  for (const Document& seen : task.earlier) order.known.push_back(evaluation_in(seen).seen);
  order.curvature = square_matrix_in(input.at("curvature"));
  return order;
}

Task Order::as_task(std::int64_t id) const {
  Document input;
  input["operator"] = name_of(origin);
  input["stage"] = stage;
  input["seed"] = seed;
  input["units"] = units;
  input["multiple"] = multiple;
  input["group"] = group;
  input["doubling"] = doubling;
  input["symmetry"] = symmetry;
  input["volume"] = packing.volume_per_atom;
  input["distances"] = entries_of(packing.least_distances);
  input["give_up_above"] = give_up_above;
  input["finish_below"] = finish_below;
  input["parents"] = Document::array();
  for (const Structure& parent : parents) input["parents"].push_back(Document::binary(packed(parent)));
  if (!name.empty() || curvature.size() > 0) {
    input.update({{"name", name}, {"known", Document::array()}, {"curvature", entries_of(curvature)}});
    for (const Observation& seen : known) input["known"].push_back(evaluation_document({"", stage, seen}));
  }
  return {id, is_sample() ? "evaluate" : "relax", std::move(input), size, is_short};
}

Job::Job(Order given, const std::vector<const Record*>& parents) : order(std::move(given)) {
  record.stage = order.stage;
  record.origin = name_of(order.origin);
  record.units = order.units;
  record.start_group = order.group;
  for (const Record* parent : parents) {
    order.parents.push_back(SpinOrder{parent->structure, parent->reversed_spins}.labelled());
    record.parents.push_back(parent->id);
  }
}

}  // namespace druse
