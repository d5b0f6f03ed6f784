#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace druse {

/// Walks through a text, and makes errors that name its file and line. A copy is a bookmark.
class LineReader {
 public:
  LineReader(std::string_view text, std::string_view file_name) : rest_(text), file_name_(file_name) {}

  /// Whether only blank lines are left.
  [[nodiscard]] bool at_end() const { return rest_.find_first_not_of(" \t\n") == std::string_view::npos; }
  [[nodiscard]] std::string_view peek() const { return rest_.substr(0, rest_.find('\n')); }

  /// `expected` says what the line should hold, for the error if the file has ended.
  std::string_view line(std::string_view expected);
  std::string_view filled_line(std::string_view expected);
  void skip_blank_lines();

  [[nodiscard]] double number(std::string_view word, std::string_view expected) const;
  [[nodiscard]] long integer(std::string_view word, std::string_view expected, long least, long most) const;

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    druse::fail("{}, line {}: {}", file_name_, std::max(line_number_, 1L),
                fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  std::string_view rest_;
  std::string_view file_name_;
  long line_number_ = 0;
};

}  // namespace druse
