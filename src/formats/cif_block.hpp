#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace druse {

/// One data block of a CIF. Tags are in lower case, with "_" for the "." of newer dictionaries; "?" and "." are empty.
struct CifBlock {
  using Tags = std::initializer_list<const char*>;

  std::string name;
  std::map<std::string, std::vector<std::string>> columns;

  /// The values of the first of the tags that has any.
  [[nodiscard]] const std::vector<std::string>& column(Tags tags) const;

  /// The first of them, or "".
  [[nodiscard]] std::string value(Tags tags) const;
};

std::vector<CifBlock> parse_cif(std::string_view text, const std::string& file_name);

/// A number, which may have its uncertainty in brackets: 5.431(1).
std::optional<double> cif_number(std::string_view text);

}  // namespace druse
