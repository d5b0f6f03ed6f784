#pragma once

#include <string>
#include <vector>

#include "search/planner.hpp"

namespace druse {

/// A search that is ready to run: whatever could be refused has been.
struct PreparedSearch {
  Problem problem;
  Path folder;
  std::vector<std::string> engine_names;
  std::string guide_name;  ///< of a potential that was given

  /// The settings that decide the results, with files named by their content. A resumption must have the same.
  Document identity;
};

PreparedSearch prepare_search(const SearchSettings& settings);

/// Throws, naming the first difference, unless the stored identity is this one.
void refuse_changed_settings(const Document& stored, const PreparedSearch& search);

}  // namespace druse
