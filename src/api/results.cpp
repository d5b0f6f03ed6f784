#include "api/results.hpp"

#include "crystal/space_group.hpp"
#include "crystal/symmetry_finder.hpp"

namespace druse {

void RankingSelection::declare(Settings& settings) {
  settings.add("top", &top, "How many of the best structures.").range(1, 1e9);
  settings.add("stage", &stage, "The stage whose ranking is meant. By default, the last that has one.").range(1, 16);
}

std::vector<RankedStructure> RankingSelection::read(const Store& store) const {
  if (stage > std::max(store.last_stage(), 1))
    fail("--stage is {}, but the search has reached only stage {}", stage, store.last_stage());
  auto records = store.ranking(stage > 0 ? stage : store.last_stage(), top + most_tied);
  order_ties(records, std::identity());
  records.resize(std::min<std::size_t>(top, records.size()));
  std::vector<RankedStructure> ranking;
  const double lowest = records.empty() ? 0 : records[0].enthalpy;
  const double accuracy =
      records.empty() ? 0 : store.settings().at("ties_within").at(records[0].stage - 1).get<double>();
  for (Record& record : records) {
    const auto times_found = store.times_found(record.id);
    const bool is_tied = !ranking.empty() && record.enthalpy < lowest + accuracy;
    ranking.push_back({std::move(record), times_found, is_tied ? std::optional(accuracy) : std::nullopt});
  }
  return ranking;
}

Document describe(const Record& record) {
  Document description = {{"id", record.id},           {"stage", record.stage},     {"generation", record.generation},
                          {"operator", record.origin}, {"parents", record.parents}, {"status", name_of(record.status)}};
  if (record.status == Status::failed) {
    description["note"] = record.note;
    return description;
  }
  description["formula"] = record.structure.composition().formula();
  description["atoms"] = record.structure.size();
  description["enthalpy_ev_per_atom"] = record.enthalpy;
  description["volume_a3_per_atom"] = record.structure.volume_per_atom();
  description["space_group"] = record.space_group;
  description["space_group_symbol"] = GroupSetting::standard(record.space_group).short_symbol;
  for (const std::uint8_t is_reversed : record.reversed_spins)
    description["spins"].push_back(is_reversed != 0 ? -1 : 1);
  if (record.predicted) description["predicted_ev_per_atom"] = *record.predicted;
  if (record.uncertainty) description["uncertainty_ev_per_atom"] = *record.uncertainty;
  if (record.duplicate_of > 0) description["duplicate_of"] = record.duplicate_of;
  if (record.falls_to > 0) description["falls_to"] = record.falls_to;
  return description;
}

Document describe(const RankedStructure& ranked) {
  Document description = describe(ranked.record);
  description["times_found"] = ranked.times_found;
  description["ties_with_best"] = ranked.tied_within.has_value();
  return description;
}

std::string name_of(const Record& record) {
  return fmt::format("{}-{}-{}", record.structure.composition().formula(), record.space_group, record.id);
}

std::string format_record(Format format, const Record& record, double pressure_gpa) {
  Caption caption{name_of(record), record.enthalpy * record.structure.size(), pressure_gpa, usual_symmetry_tolerance};
  try {
    return format_structure(format, record.structure, caption);
  } catch (const Error&) {
    caption.symmetry_tolerance = 0;  // spglib failed; the structure itself is sound
    return format_structure(format, record.structure, caption);
  }
}

Path ranked_file(const Path& folder, int rank) { return folder / "best" / fmt::format("{:02}.cif", rank); }

}  // namespace druse
