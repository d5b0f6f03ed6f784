#include "base/table.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace druse {
namespace {

std::string member_key(const std::string& parent, std::string_view key) {
  return parent.empty() ? std::string(key) : fmt::format("{}.{}", parent, key);
}

std::string item_key(const std::string& parent, std::size_t index) { return fmt::format("{}[{}]", parent, index + 1); }

Document to_document(const toml::node& node, const std::string& key, std::map<std::string, int>& line_of_key) {
  line_of_key[key] = static_cast<int>(node.source().begin.line);
  if (const auto* table = node.as_table()) {
    Document members = Document::object();
    for (const auto& [name, member] : *table) {
      members[name.str()] = to_document(member, member_key(key, name.str()), line_of_key);
    }
    return members;
  }
  if (const auto* array = node.as_array()) {
    Document items = Document::array();
    for (const auto& item : *array) items.push_back(to_document(item, item_key(key, items.size()), line_of_key));
    return items;
  }
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* integer = node.as_integer()) return integer->get();
  if (const auto* number = node.as_floating_point()) return number->get();
  if (const auto* flag = node.as_boolean()) return flag->get();
  return nullptr;
}

}  // namespace

Table Table::read_toml(const Path& file) { return parse_toml(read_text(file), file); }

Table Table::parse_toml(std::string_view text, const Path& file) {
  constexpr std::size_t largest = 1U << 20U;
  constexpr std::ptrdiff_t most_dots_in_a_line = 2000;  // toml++ limits nested values, but not dotted keys
  if (text.size() > largest) druse::fail("{} is over the limit of 1 MiB for a settings file", file.string());
  for (const auto line : split(text, "\n")) {
    if (std::ranges::count(line, '.') > most_dots_in_a_line) druse::fail("{} is nested too deeply", file.string());
  }
  auto source = std::make_shared<Source>(Source{file, {}});
  Table table;
  try {
    table.value_ = to_document(toml::parse(text), "", source->line_of_key);
  } catch (const toml::parse_error& error) {
    druse::fail("{}, line {}: not valid TOML. {}", file.string(), error.source().begin.line, error.description());
  }
  table.source_ = std::move(source);
  return table;
}

Table Table::part(const Document& value, std::string key) const {
  Table table(value, std::move(key));
  table.source_ = source_;
  table.luggage_ = luggage_;
  return table;
}

Table Table::carrying(std::shared_ptr<Luggage> luggage) const {
  Table table = *this;
  table.luggage_ = std::move(luggage);
  return table;
}

Table Table::at(const std::string& key) const {
  if (!has(key)) fail("the key '{}' is missing", key);
  return part(value_[key], member_key(key_, key));
}

std::vector<std::string> Table::keys() const {
  if (value_.is_null()) return {};
  if (!value_.is_object()) fail("expected a table, found {}", excerpt(value_.dump()));
  std::vector<std::string> names;
  for (const auto& member : value_.items()) names.push_back(member.key());
  return names;
}

std::vector<Table> Table::items() const {
  if (!value_.is_array()) return {*this};
  std::vector<Table> parts;
  for (const auto& item : value_) parts.push_back(part(item, source_ ? item_key(key_, parts.size()) : key_));
  return parts;
}

double Table::number() const {
  if (!value_.is_number()) fail("expected a number, found {}", excerpt(value_.dump()));
  if (!std::isfinite(value_.get<double>())) fail("expected a finite number");
  return value_.get<double>();
}

std::string Table::text() const {
  if (!value_.is_string()) fail("expected text in quotes, found {}", excerpt(value_.dump()));
  return value_.get<std::string>();
}

std::vector<std::string> Table::texts() const {
  if (value_.is_null()) return {};
  const std::vector<Table> all = items();
  std::vector<std::string> found(all.size());
  std::ranges::transform(all, found.begin(), &Table::text);
  return found;
}

Path Table::path() const {
  if (text().empty()) fail("the path is empty");
  return source_ ? source_->file.parent_path() / text() : Path(text());
}

void Table::refuse_keys_other_than(const std::vector<std::string>& known) const {
  for (const auto& key : keys()) {
    if (std::ranges::find(known, key) == known.end()) at(key).fail("unknown key{}", suggestion(key, known));
  }
}

std::string Table::place() const {
  if (!source_) return key_;
  if (key_.empty()) return source_->file.string();
  return fmt::format("{}, line {}, key '{}'", source_->file.string(), source_->line_of_key.at(key_), excerpt(key_));
}

}  // namespace druse
