#pragma once

#include <string>
#include <vector>

#include "base/settings.hpp"
#include "formats/structure_file.hpp"
#include "report/tables.hpp"
#include "store/location.hpp"

// Reading a run, finished or not.
namespace druse {

/// Which part of a ranking is wanted.
struct RankingSelection {
  int top = 20;
  int stage = 0;

  void declare(Settings& settings);

  /// Of a mixture, all that are stable are among them. The run's folder, if there is one, may hold phonons.
  [[nodiscard]] std::vector<RankedStructure> read(const Store& store, const Path& folder = {}) const;
};

Blocks blocks_in(const Store& store);

/// With at least the best `top`, and all of a mixture.
Standings standings_in(const Store& store, int stage, int top);

RankedStructure placed_in(const Standings& standings, const Record& record);
std::vector<RankedStructure> ranking_of(const Standings& standings, int top, const Store& store, const Path& folder);

/// Where a run keeps the phonons of a structure.
Path phonon_file(const Path& folder, RecordId id);

Document describe(const Record& record);
Document describe(const RankedStructure& ranked);

/// "Ti2O4-136-57": the cell, the space group and the id.
std::string name_of(const Record& record);

/// The text of a structure file, with the enthalpy where the format has a place for it.
std::string format_record(Format format, const Record& record, double pressure_gpa);

/// Where a run keeps the CIF of a rank, from 1. It has one for each stable compound, and at least `ranked_files`.
Path ranked_file(const Path& folder, int rank);

inline constexpr int ranked_files = 10;

}  // namespace druse
