#include "report/csv.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"

namespace druse {
namespace {

std::string csv_field(const Document& value) {
  if (!value.is_string()) return value.is_null() ? "" : value.dump();
  const auto& text = value.get_ref<const std::string&>();
  const bool is_formula = text.find_first_of("\t\r\n") == 0 || trimmed(text).find_first_of("=+-@") == 0;
  return fmt::format("\"{}{}\"", is_formula ? "'" : "", replaced(text, "\"", "\"\""));
}

}  // namespace

std::string csv_table(std::span<const std::string_view> columns, const Document& rows) {
  std::vector<std::string> used;
  for (const std::string_view column : columns) {
    if (std::ranges::any_of(rows.get_ref<const Document::array_t&>(),
                            [&](const Document& row) { return row.contains(column); }))
      used.emplace_back(column);
  }
  std::string text = fmt::format("{}\r\n", fmt::join(used, ","));
  for (const Document& row : rows) {
    std::vector<std::string> fields(used.size());
    std::ranges::transform(used, fields.begin(),
                           [&](const std::string& column) { return csv_field(row.value(column, Document())); });
    text += fmt::format("{}\r\n", fmt::join(fields, ","));
  }
  return text;
}

}  // namespace druse
