#include "search/order.hpp"

#include "search/candidate_maker.hpp"

namespace druse {
namespace {

constexpr const char* task_kind = "candidate";

Order order_in(const Task& task, const Composition& unit) {
  if (task.kind != task_kind) fail("unknown kind of task '{}'", task.kind);
  const Document& input = task.input;
  Order order{.origin = operator_named(input.at("operator").get<std::string>()),
              .stage = input.at("stage"),
              .seed = input.at("seed"),
              .units = input.at("units"),
              .group = input.at("group"),
              .doubling = input.at("doubling"),
              .symmetry = input.at("symmetry"),
              .parents = {},
              .packing = {unit.elements(), input.at("volume"), {}},
              .give_up_above = input.at("give_up_above"),
              .finish_below = input.at("finish_below")};
  for (const Document& parent : input.at("parents")) order.parents.push_back(unpacked_structure(parent.get_binary()));
  const std::vector<double> distances = input.at("distances");
  const auto species = distances.empty() ? 0 : std::ssize(unit.counts);
  order.packing.least_distances = Eigen::Map<const Eigen::MatrixXd>(distances.data(), species, species);
  return order;
}

Document output_of(const Record& record) {
  Document output;
  output["status"] = name_of(record.status);
  output["note"] = record.note;
  output["enthalpy"] = record.enthalpy;
  output["space_group"] = record.space_group;
  output["evaluations"] = record.evaluations;
  output["structure"] = Document::binary(packed(record.structure));
  output["fingerprint"] = Document::binary(packed(record.fingerprint));
  return output;
}

}  // namespace

Task Order::as_task(std::int64_t id) const {
  Document input;
  input["operator"] = name_of(origin);
  input["stage"] = stage;
  input["seed"] = seed;
  input["units"] = units;
  input["group"] = group;
  input["doubling"] = doubling;
  input["symmetry"] = symmetry;
  input["volume"] = packing.volume_per_atom;
  input["distances"] = std::span(packing.least_distances.data(), packing.least_distances.size());
  input["give_up_above"] = give_up_above;
  input["finish_below"] = finish_below;
  input["parents"] = Document::array();
  for (const Structure& parent : parents) input["parents"].push_back(Document::binary(packed(parent)));
  return {id, task_kind, std::move(input)};
}

Job::Job(Order given, const std::vector<const Record*>& parents) : order(std::move(given)) {
  record.stage = order.stage;
  record.origin = name_of(order.origin);
  record.units = order.units;
  record.start_group = order.group;
  for (const Record* parent : parents) {
    order.parents.push_back(parent->structure);
    record.parents.push_back(parent->id);
  }
}

Worker Workshop::make_worker(int workers) const {
  std::vector<std::shared_ptr<Engine>> engines;
  engines.reserve(stages.size());
  for (const auto& prototype : stages) engines.push_back(prototype->clone());
  return [workshop = *this, engines, workers](const Task& task, const Checkpoint& checkpoint) {
    const Order order = order_in(task, workshop.unit);
    Engine& engine = *engines.at(order.stage - 1);
    engine.attach({.engines = workers, .report = [&](std::string_view /*status*/) { checkpoint(); }});
    const Record record = carry_out(order, workshop, engine);
    if (!engine.is_cheap()) engine.reset();  // frees its orbitals
    return output_of(record);
  };
}

void complete(Record& record, const Document& output) {
  record.status = status_named(output.at("status").get<std::string>());
  record.note = output.at("note");
  record.enthalpy = output.at("enthalpy");
  record.space_group = output.at("space_group");
  record.evaluations = output.at("evaluations");
  record.structure = unpacked_structure(output.at("structure").get_binary());
  record.fingerprint = unpacked_fingerprint(output.at("fingerprint").get_binary());
}

}  // namespace druse
