#include "api/results.hpp"

#include "crystal/space_group.hpp"
#include "crystal/symmetry_finder.hpp"

namespace druse {

void RankingSelection::declare(Settings& settings) {
  settings.add("top", &top, "How many of the best structures.").range(1, 1e9);
  settings.add("stage", &stage, "The stage whose ranking is meant. By default, the last that has one.").range(1, 16);
}

std::vector<RankedStructure> RankingSelection::read(const Store& store, const Path& folder) const {
  if (stage > std::max(store.last_stage(), 1))
    fail("--stage is {}, but the search has reached only stage {}", stage, store.last_stage());
  if (store.last_stage() == 0) return {};
  return ranking_of(standings_in(store, stage > 0 ? stage : store.last_stage(), top), top, store, folder);
}

Blocks blocks_in(const Store& store) { return Blocks::parse(store.settings().at("formula").get<std::string>()); }

Standings standings_in(const Store& store, int stage, int top) {
  constexpr int all = std::numeric_limits<int>::max();
  Standings standings(blocks_in(store), all, {0, 0});  // they are distinct already
  std::vector<Demotion> none;
  for (Record& record : store.ranking(stage, standings.blocks().is_mixture() ? all : top + most_tied))
    standings.admit(record, none);
  return standings;
}

RankedStructure placed_in(const Standings& standings, const Record& record) {
  const Blocks& blocks = standings.blocks();
  const int proportions = blocks.proportions_of(record.structure);
  RankedStructure placed{.record = record};
  placed.is_stable =
      standings.hull().has_vertex(proportions) && standings.find(proportions)->first(1)[0]->id == record.id;
  placed.height = placed.is_stable ? 0 : std::max(0.0, standings.height_of(record));
  if (!blocks.is_mixture()) return placed;
  const Fractions fractions = blocks.fractions_of(proportions);
  placed.fractions.assign(fractions.data(), fractions.data() + blocks.size());
  placed.formation = placed.is_stable && fractions.maxCoeff() == 1
                         ? 0
                         : standings.hull().formation_enthalpy(fractions, record.enthalpy);
  return placed;
}

std::vector<RankedStructure> ranking_of(const Standings& standings, int top, const Store& store, const Path& folder) {
  const Document accuracies = store.settings().at("ties_within");
  std::vector<RankedStructure> ranking;
  for (const SharedRecord& record : standings.first(top)) {
    RankedStructure& ranked = ranking.emplace_back(placed_in(standings, *record));
    ranked.times_found = store.times_found(record->id);
    const double accuracy = accuracies.at(record->stage - 1);
    if (!ranked.is_stable && ranked.height < accuracy) ranked.tied_within = accuracy;
    if (const Path file = phonon_file(folder, record->id); !folder.empty() && std::filesystem::exists(file)) {
      ranked.phonons = Document::parse(read_text(file), nullptr, false);
      if (!ranked.phonons.is_object()) fail("{} is damaged; remove it", file.string());
    }
  }
  return ranking;
}

Path phonon_file(const Path& folder, RecordId id) { return folder / "phonons" / fmt::format("{}.json", id); }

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
  if (record.band_gap) description["band_gap_ev"] = *record.band_gap;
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
  description["above_hull_ev_per_atom"] = ranked.height;
  if (!ranked.fractions.empty()) {
    description["fractions"] = ranked.fractions;
    description["is_stable"] = ranked.is_stable;
    description["formation_ev_per_atom"] = ranked.formation ? Document(*ranked.formation) : Document();
  }
  if (!ranked.phonons.is_null())
    description["phonons"] = {{"verdict", ranked.phonons.value("verdict", "")},
                              {"lowest_thz", ranked.phonons.value("lowest_thz", Document())}};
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
