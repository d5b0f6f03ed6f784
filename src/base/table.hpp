#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/document.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/luggage.hpp"

namespace druse {

/// A value of a TOML file, or of the command line, that remembers where it was written.
class Table {
 public:
  Table() = default;

  /// A value that comes from no file. `place` names it in errors, such as "--pressure".
  Table(Document value, std::string place) : value_(std::move(value)), key_(std::move(place)) {}

  static Table read_toml(const Path& file);
  static Table parse_toml(std::string_view text, const Path& file);

  /// The same, and all that it and its parts fetch goes through the luggage.
  [[nodiscard]] Table carrying(std::shared_ptr<Luggage> luggage) const;
  [[nodiscard]] NamedFiles fetch(const std::string& key, const std::function<NamedFiles()>& read) const {
    return luggage_ ? luggage_->fetch(key, read) : read();
  }

  [[nodiscard]] const Document& value() const { return value_; }
  [[nodiscard]] bool has(std::string_view key) const { return value_.contains(key); }
  [[nodiscard]] Table at(const std::string& key) const;
  [[nodiscard]] std::vector<std::string> keys() const;

  /// The items of a list; any other value is a list of one.
  [[nodiscard]] std::vector<Table> items() const;

  /// Another value, as if written in this one's place.
  [[nodiscard]] Table holding(const Document& value) const { return part(value, key_); }

  [[nodiscard]] double number() const;
  [[nodiscard]] std::string text() const;

  /// Of each item; none if there is no value.
  [[nodiscard]] std::vector<std::string> texts() const;

  /// A path in a file is relative to that file.
  [[nodiscard]] Path path() const;

  void refuse_keys_other_than(const std::vector<std::string>& known) const;

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    druse::fail("{}: {}", place(), fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  struct Source {
    Path file;
    std::map<std::string, int> line_of_key;
  };

  [[nodiscard]] std::string place() const;
  [[nodiscard]] Table part(const Document& value, std::string key) const;

  Document value_;
  std::string key_;
  std::shared_ptr<const Source> source_;
  std::shared_ptr<Luggage> luggage_;
};

}  // namespace druse
