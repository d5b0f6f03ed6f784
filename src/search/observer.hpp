#pragma once

#include <optional>

#include "search/ledger.hpp"

namespace druse {

struct GenerationSummary {
  std::int64_t number = 0;
  std::int64_t relaxations = 0;  ///< so far
  int distinct = 0;              ///< structures that entered the ranking
  int failed = 0;
  std::optional<Record> lowest;         ///< of this generation
  std::optional<double> lowest_so_far;  ///< in a mixture, a formation enthalpy
  double floor_of_lowest = 0;

  /// In a mixture, the floor is the hull's at its composition.
  void count(const Record& record, double floor) {
    distinct += record.is_ranked ? 1 : 0;
    failed += record.status == Status::failed ? 1 : 0;
    if (record.status == Status::failed || (lowest && record.enthalpy - floor >= lowest->enthalpy - floor_of_lowest))
      return;
    lowest = record;
    floor_of_lowest = floor;
  }
};

/// Where a guided search stands.
struct GuideSummary {
  std::int64_t samples = 0;
  const Record* lowest = nullptr;
  std::optional<double>
      error;  ///< eV/atom: the median of the model's, on the latest structures before it had seen them
  double seconds_left = 0;
  std::vector<const Record*> stable;  ///< in a mixture
};

/// Told what a search does, for the screen and the run's text files.
class SearchObserver {
 public:
  virtual ~SearchObserver() = default;

  /// Also for each generation that was stored before a resumption.
  virtual void generation_done(const GenerationSummary& summary) = 0;

  /// At the start, and after each round of samples.
  virtual void guided(const GuideSummary& summary) = 0;

  /// Called whenever the store has been brought up to date, a few times a second.
  virtual void stored(std::string_view activity, const Ledger& ledger, int stage) = 0;
};

}  // namespace druse
