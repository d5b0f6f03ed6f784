#pragma once

#include <optional>
#include <span>
#include <string>

#include "search/observer.hpp"

// Plain-text tables, for the screen and for the run's folder.
namespace druse {

/// "P4_2/mnm (136)"
std::string group_label(int number);

/// "crossover of 12 and 40"
std::string origin_label(const Record& record);

struct RankedStructure {
  Record record;
  std::int64_t times_found = 0;
  std::optional<double> tied_within;  ///< the engine's accuracy in eV/atom, if it is closer than that to the best
  double height = 0;                  ///< eV/atom above the best, or above the hull
  bool is_stable = false;

  /// In a mixture: the share of the atoms from each block, and the enthalpy against the pure blocks if they are known.
  std::vector<double> fractions;
  std::optional<double> formation;

  Document phonons;  ///< null unless they were computed
};

/// Its origin, and whatever else there is to say of it.
std::string remarks_on(const RankedStructure& ranked);

std::string ranking_table(std::span<const RankedStructure> ranking);

/// Every candidate of one generation, with the lowest enthalpy so far; `lowest` is that before the first. A
/// mixture has no such thing.
std::string generation_table(std::span<const Record> records, std::optional<double> lowest, bool is_mixture);

/// The lines for a structure, from its description for `--json`.
std::string structure_table(const Document& description);

/// Lines for what the engine had to tell, if anything.
std::string details_table(const Evaluation& evaluation, int label_width);

/// A line for what accounts_of() gave; nothing if that is null.
std::string accounts_line(const Document& accounts, int label_width);

std::string evaluation_table(const Structure& structure, const Evaluation& evaluation);

std::string summary_heading();
std::string summary_line(const GenerationSummary& summary);

}  // namespace druse
