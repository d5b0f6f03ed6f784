#pragma once

#include <string>
#include <utility>
#include <vector>

namespace druse {

/// A data block's name, and each of its values with its tag, without quotes, in the order of the file.
struct CifValues {
  std::string name;
  std::vector<std::pair<std::string, std::string>> tagged;
};

/// By gemmi's grammar. Throws a std::exception that names the line and the column.
std::vector<CifValues> parse_cif_syntax(const std::string& text, const std::string& file_name);

}  // namespace druse
