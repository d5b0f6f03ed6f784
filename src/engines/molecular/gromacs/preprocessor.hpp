#pragma once

#include <functional>
#include <map>

#include "base/files.hpp"
#include "base/line_reader.hpp"

namespace druse::molecular {

/// Where GROMACS's force fields may be: GMXLIB, and then the data folders of installed copies.
std::vector<Path> library_folders();

/// The file of that name in the first of the folders that has one.
std::optional<Path> find_in_folders(const std::vector<Path>& folders, const Path& name);

using Macros = std::map<std::string, std::string, std::less<>>;

/// A line without its comment, and with its macros replaced. Its errors name the file and the line.
struct TopologyLine {
  const LineReader& place;
  const Macros& macros;
  std::string_view text;
  Words words;

  [[nodiscard]] std::string_view word(std::size_t index, std::string_view expected) const;
  [[nodiscard]] double number(std::size_t index, std::string_view expected) const;
  [[nodiscard]] int integer(std::size_t index, std::string_view expected, long least, long most) const;

  /// All from that word on.
  [[nodiscard]] std::vector<double> numbers(std::size_t first) const;
};

/// Follows #include, #define, #undef, #ifdef, #ifndef, #else and #error, and passes on each line that is left. An
/// included file is looked for beside the one that names it, and then in the folders.
void preprocess(const Path& file, const Macros& macros, const std::vector<Path>& folders,
                const std::function<void(const TopologyLine&)>& take);

}  // namespace druse::molecular
