#include "pseudo/generator/recipe.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace druse {
namespace {

constexpr std::string_view shell_letters = "spdf";

/// The numbers after a part's name. Those that are left out at the end are zero.
std::vector<double> numbers_in(const Words& words, std::size_t least,
                               std::span<const std::pair<double, double>> ranges) {
  if (words.size() - 1 < least || words.size() - 1 > ranges.size())
    fail("'{}' takes from {} to {} numbers", words[0], least, ranges.size());
  std::vector<double> numbers(ranges.size());
  for (std::size_t i = 1; i < words.size(); ++i) {
    const auto number = parse_number(words[i]);
    const auto [low, high] = ranges[i - 1];
    if (!number || *number < low || *number > high)
      fail("number {} of '{}' is '{}', but must be from {} to {}", i, words[0], excerpt(words[i]), low, high);
    numbers[i - 1] = *number;
  }
  return numbers;
}

Subshell valence_shell(std::string_view word) {
  const auto l = word.size() > 2 ? shell_letters.find(word[1]) : std::string_view::npos;
  const int n = word[0] - '0';
  const double electrons = l == std::string_view::npos ? 0 : parse_number(word.substr(2)).value_or(0);
  if (electrons <= 0 || n > 7 || n <= static_cast<int>(l) || electrons > 4 * static_cast<double>(l) + 2)
    fail("'{}' is not a valence shell such as 3d6", excerpt(word));
  return {n, static_cast<int>(l), electrons, true};
}

/// Puts the electrons that are not valence in closed shells.
void add_core(Recipe& recipe) {
  auto& shells = recipe.configuration;
  double left = recipe.element.number() - recipe.valence();
  for (const auto name : split("1s 2s 2p 3s 3p 3d 4s 4p 4d 4f 5s 5p 5d 6s 6p")) {
    const Subshell shell{name[0] - '0', static_cast<int>(shell_letters.find(name[1])),
                         4.0 * static_cast<double>(shell_letters.find(name[1])) + 2};
    const bool is_taken = std::ranges::any_of(
        shells, [&](const Subshell& other) { return other.l == shell.l && other.n <= shell.n && other.is_valence; });
    if (is_taken || left < shell.electrons - 1e-9 || (shell.l == 3 && recipe.element.number() < 70)) continue;
    shells.push_back(shell);
    left -= shell.electrons;
  }
  if (std::abs(left) > 1e-9)
    fail("the valence shells and closed core shells do not make a neutral {} atom", recipe.element.symbol());
  std::ranges::sort(shells, {}, [](const Subshell& shell) { return std::pair(shell.n, shell.l); });
  for (int l = 0; l < std::ssize(shell_letters); ++l) {
    int n = l;
    int valence_shells = 0;
    for (const Subshell& shell : shells) {
      if (shell.l != l) continue;
      valence_shells += shell.is_valence ? 1 : 0;
      if (shell.n != ++n || valence_shells > (l < std::ssize(recipe.channels) ? 2 : 0))
        fail("the {} shells must follow one another, with a channel for at most two in the valence", shell_letters[l]);
    }
  }
}

}  // namespace

Recipe Recipe::parse(Element element, std::string_view text) {
  using Range = std::pair<double, double>;
  Recipe recipe{element, std::string(trimmed(text))};
  const Words parts = split(recipe.text, "|");
  if (parts.size() < 3) fail("expected valence shells, channels and 'local', with | between them");
  for (const auto word : split(parts[0])) recipe.configuration.push_back(valence_shell(word));
  for (const auto part : std::span(parts).subspan(1)) {
    const Words words = split(part);
    const std::string_view name = words.empty() ? "" : words[0];
    if (name == "local") {
      const auto numbers = numbers_in(words, 1, std::array<Range, 2>{{{0.3, 4}, {-20, 20}}});
      recipe.local_radius = numbers[0];
      recipe.local_shift = numbers[1];
    } else if (name == "core") {
      const auto numbers = numbers_in(words, 2, std::array<Range, 2>{{{0.5, 20}, {0.5, 3}}});
      recipe.core_height = numbers[0];
      recipe.core_width = numbers[1];
    } else if (!name.empty() && name == shell_letters.substr(recipe.channels.size(), 1)) {
      const auto n = numbers_in(words, 5, std::array<Range, 6>{{{0.3, 4}, {1, 20}, {3, 5}, {6, 9}, {0, 10}, {-5, 5}}});
      if (n[3] < n[2] + 3) fail("'{}' needs three more functions than conditions", name);
      recipe.channels.push_back({n[0], n[1], static_cast<int>(n[2]), static_cast<int>(n[3]), n[4], n[5]});
    } else {
      fail("'{}' is neither the next channel, nor 'local' or 'core'", excerpt(name));
    }
  }
  if (recipe.configuration.empty() || recipe.local_radius == 0) fail("the valence shells or 'local' are missing");
  for (const Channel& channel : recipe.channels) {
    if (channel.radius < recipe.local_radius) fail("the local radius may not be larger than a channel's");
  }
  add_core(recipe);
  return recipe;
}

std::optional<Recipe> Recipe::of(Element element, PseudoSet set) {
  const std::string_view table = recipe_tables[static_cast<int>(set)];
  const std::string key = fmt::format("\n{} ", element.symbol());
  const auto start = table.find(key);
  if (start != std::string_view::npos) return parse(element, before(table.substr(start + key.size()), "\n"));
  return set == PseudoSet::standard ? std::nullopt : of(element, PseudoSet::standard);
}

double Recipe::valence() const {
  double electrons = 0;
  for (const Subshell& shell : configuration) electrons += shell.is_valence ? shell.electrons : 0;
  return electrons;
}

double Recipe::core_radius() const {
  double radius = 0;
  for (const Subshell& shell : configuration) {
    if (shell.is_valence) radius = std::max(radius, channels[shell.l].radius);
  }
  return radius;
}

}  // namespace druse
