#include "search/order.hpp"

#include "search/candidate_maker.hpp"
#include "search/job_engine.hpp"
#include "search/spin_orders.hpp"

namespace druse {
namespace {

constexpr const char* task_kind = "candidate";

std::span<const double> entries_of(const Eigen::MatrixXd& matrix) {
  return {matrix.data(), matrix.data() + matrix.size()};
}

Eigen::MatrixXd square_matrix_in(const std::vector<double>& entries) {
  const long size = std::lround(std::sqrt(entries.size()));
  return Eigen::Map<const Eigen::MatrixXd>(entries.data(), size, size);
}

Document document_of(const Observation& seen) {
  return {{"structure", Document::binary(packed(seen.structure))},
          {"energy", seen.energy},
          {"derivatives", Document::binary(packed_derivatives(seen))},
          {"is_rough", seen.is_rough},
          {"is_magnetic", seen.is_magnetic},
          {"breakdown", seen.breakdown}};
}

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
              .packing = {unit.elements(), input.at("volume"), square_matrix_in(input.at("distances"))},
              .give_up_above = input.at("give_up_above"),
              .finish_below = input.at("finish_below")};
  for (const Document& parent : input.at("parents")) order.parents.push_back(unpacked_structure(parent.get_binary()));
  if (!input.contains("name")) return order;
  order.name = input.at("name");
  for (const Document& seen : input.at("known")) order.known.push_back(observation_in(seen));
  order.curvature = square_matrix_in(input.at("curvature"));
  order.threads = input.at("threads");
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
  if (!record.reversed_spins.empty()) output["reversed_spins"] = record.reversed_spins;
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
  input["distances"] = entries_of(packing.least_distances);
  input["give_up_above"] = give_up_above;
  input["finish_below"] = finish_below;
  input["parents"] = Document::array();
  for (const Structure& parent : parents) input["parents"].push_back(Document::binary(packed(parent)));
  if (!name.empty() || curvature.size() > 0) {
    input.update(
        {{"name", name}, {"known", Document::array()}, {"curvature", entries_of(curvature)}, {"threads", threads}});
    for (const Observation& seen : known) input["known"].push_back(document_of(seen));
  }
  return {id, task_kind, std::move(input)};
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

Worker Workshop::make_worker(int workers) const {
  std::vector<std::shared_ptr<Engine>> engines;
  engines.reserve(stages.size());
  for (const auto& prototype : stages) engines.push_back(prototype->clone());
  return [workshop = *this, engines, workers](const Task& task, const TaskLink& link) {
    const Order order = order_in(task, workshop.unit);
    Engine& engine = *engines.at(order.stage - 1);
    engine.attach(
        {order.threads, std::max(1, workers / order.threads), [&](std::string_view /*status*/) { link.checkpoint(); }});
    JobEngine named(engine, workshop.unit, order.known, [&](const Observation& seen) {
      link.send_interim({{"job", order.name}, {"stage", order.stage}, {"evaluation", document_of(seen)}});
      link.checkpoint();
    });
    const Record record = carry_out(order, workshop, order.name.empty() ? engine : named);
    if (!engine.is_cheap()) engine.reset();  // frees its orbitals
    return output_of(record);
  };
}

Observation observation_in(const Document& sent) {
  Observation seen{.structure = unpacked_structure(sent.at("structure").get_binary()),
                   .energy = sent.at("energy"),
                   .is_rough = sent.at("is_rough"),
                   .is_magnetic = sent.at("is_magnetic"),
                   .breakdown = sent.at("breakdown")};
  unpack_derivatives(sent.at("derivatives").get_binary(), seen);
  return seen;
}

void complete(Record& record, const Document& output) {
  record.status = status_named(output.at("status").get<std::string>());
  record.note = output.at("note");
  record.enthalpy = output.at("enthalpy");
  record.space_group = output.at("space_group");
  record.evaluations = output.at("evaluations");
  record.structure = unpacked_structure(output.at("structure").get_binary());
  record.reversed_spins = output.value("reversed_spins", record.reversed_spins);
  record.fingerprint = unpacked_fingerprint(output.at("fingerprint").get_binary());
}

}  // namespace druse
