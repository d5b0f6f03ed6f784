#include "store/documents.hpp"

namespace druse {
namespace {

Document number_or_null(std::optional<double> number) { return number ? Document(*number) : Document(); }

std::optional<double> optional_number(const Document& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<double>());
}

}  // namespace

Document outcome_document(const Record& record) {
  Document outcome;
  outcome["status"] = name_of(record.status);
  outcome["note"] = record.note;
  outcome["enthalpy_ev_per_atom"] = record.status == Status::failed ? Document() : Document(record.enthalpy);
  outcome["space_group"] = record.space_group;
  outcome["evaluations"] = record.evaluations;
  outcome["structure"] = Document::binary(packed(record.structure));
  outcome["fingerprint"] = Document::binary(packed(record.fingerprint));
  if (record.band_gap) outcome["band_gap_ev"] = *record.band_gap;
  if (!record.reversed_spins.empty()) outcome["reversed_spins"] = Document::binary(record.reversed_spins);
  for (const auto& [name, content] : record.files) outcome["files"][name] = Document::binary(content);
  return outcome;
}

void take_outcome(const Document& outcome, Record& record) {
  record.status = status_named(outcome.at("status").get<std::string>());
  record.note = outcome.at("note");
  record.enthalpy = optional_number(outcome.at("enthalpy_ev_per_atom")).value_or(0);
  record.space_group = outcome.at("space_group");
  record.evaluations = outcome.at("evaluations");
  record.structure = unpacked_structure(outcome.at("structure").get_binary());
  record.fingerprint = unpacked_fingerprint(outcome.at("fingerprint").get_binary());
  if (outcome.contains("band_gap_ev")) record.band_gap = outcome.at("band_gap_ev");
  if (outcome.contains("reversed_spins")) record.reversed_spins = outcome.at("reversed_spins").get_binary();
  if (!outcome.contains("files")) return;
  for (const auto& [name, content] : outcome.at("files").items()) record.files[name] = content.get_binary();
}

Document record_document(const Record& record) {
  Document document = outcome_document(record);
  document.erase("files");
  document["id"] = record.id;
  document["stage"] = record.stage;
  document["job"] = record.job;
  document["plan"] = record.plan;
  document["generation"] = record.generation;
  document["operator"] = record.origin;
  document["parents"] = record.parents;
  document["units"] = record.units;
  document["start_group"] = record.start_group;
  document["predicted_ev_per_atom"] = number_or_null(record.predicted);
  document["uncertainty_ev_per_atom"] = number_or_null(record.uncertainty);
  document["is_ranked"] = record.is_ranked;
  document["duplicate_of"] = record.duplicate_of;
  document["falls_to"] = record.falls_to;
  return document;
}

Record record_in(const Document& document) {
  Record record{.id = document.at("id"),
                .stage = document.at("stage"),
                .job = document.at("job"),
                .plan = document.at("plan"),
                .generation = document.at("generation"),
                .origin = document.at("operator"),
                .parents = document.at("parents"),
                .units = document.at("units"),
                .start_group = document.at("start_group"),
                .predicted = optional_number(document.at("predicted_ev_per_atom")),
                .uncertainty = optional_number(document.at("uncertainty_ev_per_atom")),
                .is_ranked = document.at("is_ranked"),
                .duplicate_of = document.at("duplicate_of"),
                .falls_to = document.at("falls_to")};
  take_outcome(document, record);
  return record;
}

Document evaluation_document(const JobEvaluation& evaluation) {
  const Observation& seen = evaluation.seen;
  Document document;
  document["job"] = evaluation.job;
  document["stage"] = evaluation.stage;
  document["structure"] = Document::binary(packed(seen.structure));
  document["energy_ev"] = seen.energy;
  document["derivatives"] = Document::binary(packed_derivatives(seen));
  document["is_rough"] = seen.is_rough;
  document["is_magnetic"] = seen.is_magnetic;
  document["breakdown"] = seen.breakdown;
  return document;
}

JobEvaluation evaluation_in(const Document& document) {
  Observation seen{.structure = unpacked_structure(document.at("structure").get_binary()),
                   .energy = document.at("energy_ev"),
                   .is_rough = document.at("is_rough"),
                   .is_magnetic = document.at("is_magnetic"),
                   .breakdown = document.at("breakdown")};
  unpack_derivatives(document.at("derivatives").get_binary(), seen);
  return {document.at("job"), document.at("stage"), std::move(seen)};
}

}  // namespace druse
