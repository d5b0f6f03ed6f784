#pragma once

#include <string>
#include <vector>

#include "engines/catalogue.hpp"
#include "search/planner.hpp"

namespace druse {

/// A search that is ready to run: whatever could be refused has been.
struct PreparedSearch {
  Problem problem;
  Path folder;
  std::vector<LoadedEngine> engines;
  std::optional<LoadedEngine> guide;  ///< a potential that was given
  bool has_given_window = false;

  /// The settings that decide the results, with files named by their content. A resumption must have the same.
  Document identity;
};

PreparedSearch prepare_search(const SearchSettings& settings);

Problem problem_without_engines(const SearchSettings& settings);

/// Throws, naming the first difference, if results that are stored depend on another identity.
void check_identity(const Store& store, const PreparedSearch& search);

/// Checks it, and stores it.
void settle_identity(Store& store, const PreparedSearch& search);

}  // namespace druse
