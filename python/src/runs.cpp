#include "runs.hpp"

#include "api/run_notes.hpp"
#include "api/search_outcome.hpp"
#include "base/units.hpp"
#include "interruption.hpp"

namespace druse::python {
namespace {

struct ReadRecord {
  std::string description;
  Structure structure;
  double energy;
};

/// For each search of the run, read(store, folder, add) calls add(description, record) for each one that it wants.
template <class Read>
std::vector<RecordEntry> entries_from(const std::string& run, const Read& read) {
  const auto records = run_interruptibly([&](const std::atomic<bool>& is_interrupted) {
    std::vector<ReadRecord> found;
    for (const Path& search : searches_in(run)) {
      const auto store = open_store(search);
      const Document settings = store->settings();
      if (settings.is_null()) continue;
      const double pressure = settings.at("pressure");
      read(*store, folder_of_run(search), [&](Document description, const Record& record) {
        if (is_interrupted) fail("interrupted");
        description["pressure_gpa"] = pressure;
        const Structure& structure = record.structure;
        const double energy = record.enthalpy * structure.size() - pressure * units::gpa * structure.volume();
        found.push_back({text_of(description), record.status == Status::failed ? Structure() : structure, energy});
      });
    }
    return found;
  });
  std::vector<RecordEntry> entries;
  entries.reserve(records.size());
  for (const auto& [description, structure, energy] : records)
    entries.emplace_back(description, structure.size() > 0 ? std::optional(arrays_of(structure)) : std::nullopt,
                         energy);
  return entries;
}

}  // namespace

std::vector<RecordEntry> read_ranking(const std::string& run, const Keywords& keywords) {
  RankingSelection selection;
  Settings settings;
  selection.declare(settings);
  keywords.assign_to(settings);
  return entries_from(run, [&](const Store& store, const Path& folder, const auto& add) {
    for (const RankedStructure& ranked : selection.read(store, folder)) add(describe(ranked), ranked.record);
  });
}

std::vector<RecordEntry> read_candidates(const std::string& run) {
  return entries_from(run, [](const Store& store, const Path& /*folder*/, const auto& add) {
    store.for_each_record([&](const Record& record) { add(describe(record), record); });
  });
}

std::string read_transitions(const std::string& run) {
  const py::gil_scoped_release no_gil;
  return text_of(RunNotes::of(run).series.empty() ? Document::array() : series_summary(run).json.at("transitions"));
}

}  // namespace druse::python
