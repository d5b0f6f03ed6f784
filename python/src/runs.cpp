#include "runs.hpp"

#include "api/results.hpp"
#include "base/units.hpp"
#include "interruption.hpp"

namespace druse::python {
namespace {

struct ReadRecord {
  std::string description;
  Structure structure;
  double energy;
};

/// read(store, add) calls add(description, record) for each one that it wants.
template <class Read>
std::vector<RecordEntry> entries_from(const std::string& run, const Read& read) {
  const auto records = run_interruptibly([&](const std::atomic<bool>& is_interrupted) {
    std::vector<ReadRecord> found;
    const auto store = open_store(run);
    const Document settings = store->settings();
    if (settings.is_null()) return found;
    const double pressure = settings.at("pressure");
    read(*store, [&](Document description, const Record& record) {
      if (is_interrupted) fail("interrupted");
      description["pressure_gpa"] = pressure;
      const Structure& structure = record.structure;
      const double energy = record.enthalpy * structure.size() - pressure * units::gpa * structure.volume();
      found.push_back({text_of(description), record.status == Status::failed ? Structure() : structure, energy});
    });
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

bool holds_store(const std::string& folder) {
  return std::filesystem::exists(Path(folder) / store_file_name) ||
         std::filesystem::exists(Path(folder) / store_pointer_name);
}

std::vector<RecordEntry> read_ranking(const std::string& run, const Keywords& keywords) {
  RankingSelection selection;
  Settings settings;
  selection.declare(settings);
  keywords.assign_to(settings);
  return entries_from(run, [&](const Store& store, const auto& add) {
    for (const RankedStructure& ranked : selection.read(store)) add(describe(ranked), ranked.record);
  });
}

std::vector<RecordEntry> read_candidates(const std::string& run) {
  return entries_from(run, [](const Store& store, const auto& add) {
    store.for_each_record([&](const Record& record) { add(describe(record), record); });
  });
}

}  // namespace druse::python
