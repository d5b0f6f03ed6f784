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
  [[nodiscard]] std::vector<RankedStructure> read(const Store& store) const;
};

Document describe(const Record& record);
Document describe(const RankedStructure& ranked);

/// "Ti2O4-136-57": the cell, the space group and the id.
std::string name_of(const Record& record);

/// The text of a structure file, with the enthalpy where the format has a place for it.
std::string format_record(Format format, const Record& record, double pressure_gpa);

/// Where a run keeps the CIF of a rank, from 1.
Path ranked_file(const Path& folder, int rank);

inline constexpr int ranked_files = 10;

}  // namespace druse
