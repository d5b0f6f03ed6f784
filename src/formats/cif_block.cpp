#include "formats/cif_block.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/cif_syntax.hpp"

namespace druse {
namespace {

std::string plain_tag(const std::string& tag) {
  std::string plain = lowercase(tag);
  std::ranges::replace(plain, '.', '_');
  return plain.substr(0, plain.find_last_not_of('_') + 1);
}

/// A value of several words must be in quotes, and people forget them: _symmetry_space_group_name_H-M F m -3 m
std::string with_quotes(std::string_view line) {
  const Words words = split(before(line, "#"));
  const auto is_bare = [](std::string_view word) {
    return word.find_first_of("_'\"") != 0 && word.find('"') == std::string_view::npos;
  };
  if (words.size() < 3 || !words[0].starts_with('_') || !std::all_of(words.begin() + 1, words.end(), is_bare))
    return std::string(line);
  return fmt::format("{} \"{}\"", words[0], std::string_view(words[1].begin(), words.back().end()));
}

/// Files from databases may start with a title or a licence that is not marked as a comment, or lack a data_ line.
std::string from_first_block(std::string_view text) {
  std::string tidy;
  bool has_started = false;
  for (std::size_t at = 0; at < text.size();) {
    const auto line = text.substr(at, text.find('\n', at) - at);
    at += line.size() + 1;
    const std::string start = lowercase(trimmed(line).substr(0, 5));
    if (!has_started && (start.starts_with('_') || start == "loop_")) tidy += "data_unnamed ";
    has_started = has_started || start.starts_with('_') || start == "loop_" || start == "data_";
    // CIF 1 allows no byte above 127 outside quotes, where authors' names often stand.
    if (has_started)
      std::ranges::replace_copy_if(
          with_quotes(line), std::back_inserter(tidy), [](unsigned char c) { return c > 127; }, '?');
    tidy += '\n';
  }
  return tidy;
}

}  // namespace

const std::vector<std::string>& CifBlock::column(Tags tags) const {
  static const std::vector<std::string> none;
  for (const auto* tag : tags) {
    const auto found = columns.find(tag);
    if (found != columns.end() && !std::ranges::all_of(found->second, &std::string::empty)) return found->second;
  }
  return none;
}

std::string CifBlock::value(Tags tags) const { return column(tags).empty() ? "" : column(tags)[0]; }

std::vector<CifBlock> parse_cif(std::string_view text, const std::string& file_name) {
  std::vector<CifValues> parsed;
  try {
    parsed = parse_cif_syntax(from_first_block(text), file_name);
  } catch (const std::exception& error) {
    fail("not a valid CIF: {}; look at that line and column for a stray quote, or a loop with values missing",
         error.what());
  }
  std::vector<CifBlock> blocks;
  for (const CifValues& values : parsed) {
    CifBlock& block = blocks.emplace_back(CifBlock{values.name, {}});
    for (const auto& [tag, value] : values.tagged) block.columns[plain_tag(tag)].emplace_back(trimmed(value));
  }
  return blocks;
}

std::optional<double> cif_number(std::string_view text) { return parse_fraction(before(text, "(")); }

}  // namespace druse
