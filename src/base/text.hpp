#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace druse {

using Words = std::vector<std::string_view>;

std::string_view trimmed(std::string_view text);
std::string lowercase(std::string_view text);
std::string without(std::string_view text, std::string_view characters);

std::string replaced(std::string_view text, std::string_view piece, std::string_view by);
inline bool holds(std::string_view text, std::string_view piece) { return text.find(piece) != std::string_view::npos; }

/// The text before the first of the given characters.
std::string_view before(std::string_view text, std::string_view marks);

Words split(std::string_view text, std::string_view separators = " \t");

/// A finite number, in C's or Fortran's spelling: 1.5e-3, +.5, 1.5D-03, 1.5-103.
std::optional<double> parse_number(std::string_view word);
std::optional<long> parse_integer(std::string_view word);

/// As parse_number, and also a fraction such as 1/3.
std::optional<double> parse_fraction(std::string_view word);

/// Text from a file, made fit for a message: short, and free of control characters.
std::string excerpt(std::string_view text);

/// The last lines of a log that are not blank, cut to a sane length and made printable ASCII.
std::string last_lines(std::string_view log, int count);

/// With *** for the password in any MongoDB address.
std::string without_passwords(std::string_view text);

/// "; did you mean 'x'?" if one of the choices is near the word, else the list of choices if it is short.
std::string suggestion(std::string_view word, std::span<const std::string> choices);

/// Names a content, to tell whether it has changed (64-bit FNV-1a).
std::string content_hash(std::string_view content);

}  // namespace druse
