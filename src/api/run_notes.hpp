#pragma once

#include <string>
#include <vector>

#include "base/document.hpp"
#include "base/files.hpp"

namespace druse {

inline constexpr const char* notes_file_name = "run.json";

/// What a run's folder tells beside its store. A series over several pressures has a folder for each, and no store.
struct RunNotes {
  std::string command;
  std::vector<std::string> engines;
  bool is_finished = true;
  std::vector<std::string> series;  ///< the names of the folders, by rising pressure

  /// The defaults if there is no such file, as in a copy of a store.
  static RunNotes of(const Path& run);
  void write(const Path& folder) const;
};

inline bool has_begun(const Path& folder) { return std::filesystem::exists(folder / notes_file_name); }

/// The run itself, or those of a series that have begun.
std::vector<Path> searches_in(const Path& run);

/// For a command that reads one search.
void refuse_series(const Path& run);

}  // namespace druse
