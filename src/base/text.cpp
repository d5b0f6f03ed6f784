#include "base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace druse {
namespace {

template <class Number>
std::optional<Number> parse_whole(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  Number value{};
  const auto [stop, error] = std::from_chars(word.begin(), word.end(), value);
  if (error != std::errc{} || stop != word.end()) return std::nullopt;
  return value;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t changed = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({changed, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blank = " \t\r\n";
  const auto first = text.find_first_not_of(blank);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blank) - first + 1);
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string without(std::string_view text, std::string_view characters) {
  std::string kept(text);
  std::erase_if(kept, [&](char c) { return characters.find(c) != std::string_view::npos; });
  return kept;
}

std::string replaced(std::string_view text, std::string_view piece, std::string_view by) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(piece)) != std::string_view::npos; text.remove_prefix(at + piece.size()))
    result.append(text, 0, at).append(by);
  return result.append(text);
}

std::string_view before(std::string_view text, std::string_view marks) {
  return text.substr(0, text.find_first_of(marks));
}

Words split(std::string_view text, std::string_view separators) {
  Words words;
  words.reserve(8);
  const auto separates = [&](char c) { return std::ranges::find(separators, c) != separators.end(); };
  for (const auto* at = text.begin(); (at = std::find_if_not(at, text.end(), separates)) != text.end();) {
    const auto* end = std::find_if(at, text.end(), separates);
    words.emplace_back(at, end);
    at = end;
  }
  return words;
}

std::optional<double> parse_number(std::string_view word) {
  if (const auto value = parse_whole<double>(word)) return std::isfinite(*value) ? value : std::nullopt;
  // Fortran writes the exponent after D or Q, and drops the letter when the exponent has three digits.
  const auto mark = word.find_first_of("eEdDqQ+-", 1);
  if (mark == std::string_view::npos) return std::nullopt;
  const auto mantissa = word.substr(0, mark);
  const bool has_letter = std::isalpha(static_cast<unsigned char>(word[mark])) != 0;
  const auto exponent = parse_whole<long>(word.substr(has_letter ? mark + 1 : mark));
  if (!exponent || !parse_whole<double>(mantissa)) return std::nullopt;
  if (!has_letter && mantissa.find('.') == std::string_view::npos) return std::nullopt;
  if (*exponent < -307) return 0.0;
  return parse_whole<double>(fmt::format("{}e{}", mantissa, *exponent));
}

std::optional<long> parse_integer(std::string_view word) { return parse_whole<long>(word); }

std::optional<double> parse_fraction(std::string_view word) {
  const auto slash = word.find('/');
  if (slash == std::string_view::npos) return parse_number(word);
  const auto numerator = parse_number(word.substr(0, slash));
  const auto denominator = parse_number(word.substr(slash + 1));
  if (!numerator || !denominator || !std::isfinite(*numerator / *denominator)) return std::nullopt;
  return *numerator / *denominator;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown = without_passwords(trimmed(text)).substr(0, longest);
  std::ranges::replace_if(shown, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  return trimmed(text).size() > longest ? shown + "..." : shown;
}

std::string last_lines(std::string_view log, int count) {
  constexpr std::size_t longest = 200;
  Words lines = split(log.substr(log.size() - std::min(log.size(), 20 * longest * count)), "\r\n");
  std::erase_if(lines, [](std::string_view line) { return trimmed(line).empty(); });
  std::string kept;
  for (const auto line : std::span(lines).last(std::min<std::size_t>(count, lines.size())))
    kept.append(kept.empty() ? "" : "\n").append(trimmed(line).substr(0, longest));
  std::ranges::replace_if(kept, [](unsigned char c) { return c != '\n' && (c < ' ' || c > '~'); }, ' ');
  return kept;
}

std::string without_passwords(std::string_view text) {
  std::string shown(text);
  const std::string lower = lowercase(text);
  const std::size_t start = std::min({lower.find("mongodb:/"), lower.find("mongodb+srv:/"), lower.find("mongo:/")});
  if (start == std::string::npos) return shown;
  const std::size_t slashes = shown.find(":/", start);
  // As people type them, passwords may hold any character, so all up to the last @ goes.
  const std::size_t colon = shown.find(':', slashes + 1);
  const std::size_t at = shown.rfind('@');
  if (at != std::string::npos && colon < at) shown.replace(colon + 1, at - colon - 1, "***");
  for (const std::string_view option : {"password=", "authmechanismproperties="}) {
    const std::size_t found = lowercase(shown).find(option, slashes);
    if (found == std::string::npos) continue;
    const std::size_t value = found + option.size();
    shown.replace(value, shown.find_first_of("&# '", value) - value, "***");
  }
  return shown;
}

std::string suggestion(std::string_view word, std::span<const std::string> choices) {
  const std::string typed = lowercase(word.substr(0, 100));
  std::size_t least = typed.size() / 3 + 2;
  const std::string* nearest = nullptr;
  for (const auto& choice : choices) {
    const std::size_t distance = edit_distance(typed, lowercase(choice));
    if (distance < least && distance < std::max(choice.size(), typed.size())) {
      least = distance;
      nearest = &choice;
    }
  }
  if (nearest != nullptr) return fmt::format("; did you mean '{}'?", *nearest);
  return choices.size() <= 40 ? fmt::format("; the choices are {}", fmt::join(choices, ", ")) : "";
}

std::string content_hash(std::string_view content) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : content) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

}  // namespace druse
