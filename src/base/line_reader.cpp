#include "base/line_reader.hpp"

#include <algorithm>

namespace druse {

std::string_view LineReader::line(std::string_view expected) {
  if (rest_.empty()) fail("the file ends before {}; it may have been cut short", expected);
  const auto text = peek();
  rest_.remove_prefix(std::min(text.size() + 1, rest_.size()));
  ++line_number_;
  return text;
}

std::string_view LineReader::filled_line(std::string_view expected) {
  skip_blank_lines();
  return line(expected);
}

void LineReader::skip_blank_lines() {
  while (!rest_.empty() && trimmed(peek()).empty()) line({});
}

double LineReader::number(std::string_view word, std::string_view expected) const {
  const auto value = parse_fraction(word);
  if (!value) fail("expected a number for {}, found '{}'", expected, excerpt(word));
  return *value;
}

long LineReader::integer(std::string_view word, std::string_view expected, long least, long most) const {
  const auto value = parse_integer(word);
  if (!value || *value < least || *value > most) {
    fail("expected a whole number from {} to {} for {}, found '{}'", least, most, expected, excerpt(word));
  }
  return *value;
}

}  // namespace druse
