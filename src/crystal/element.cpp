#include "crystal/element.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <gemmi/elem.hpp>
#include <gemmi/it92.hpp>
#include <vector>

#include "base/text.hpp"

namespace druse {
namespace {

bool is_letter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }

}  // namespace

std::optional<Element> Element::find(std::string_view symbol) {
  if (symbol.empty() || symbol.size() > 2 || !std::ranges::all_of(symbol, is_letter)) return std::nullopt;
  if (symbol == "T") return Element(1);
  const int number = gemmi::Element(std::string(symbol)).atomic_number();
  return number > 0 ? std::optional(Element(number)) : std::nullopt;
}

std::optional<Element> Element::in_label(std::string_view label) {
  const std::string_view letters(label.begin(), std::ranges::find_if_not(label, is_letter));
  // Mineral databases name the oxygen of water and of hydroxyl so.
  constexpr std::array<std::string_view, 3> oxygens = {"wat", "ow", "oh"};
  if (std::ranges::find(oxygens, lowercase(letters)) != oxygens.end()) return Element(8);
  if (const auto element = find(letters.substr(0, 2))) return element;
  const bool has_suffix = letters.size() > 1 && std::isupper(static_cast<unsigned char>(letters[1])) != 0;
  const bool is_light = !letters.empty() && std::string_view("HCNOF").find(letters[0]) != std::string_view::npos;
  return has_suffix || (is_light && letters.size() < label.size()) ? find(letters.substr(0, 1)) : std::nullopt;
}

std::string Element::complaint(std::string_view symbol) {
  std::vector<std::string> symbols;
  for (int number = 1; number <= heaviest; ++number) {
    // Of two equally near symbols, one with the same first letter is the likelier.
    const auto candidate = Element(number).symbol();
    const bool same_start = lowercase(candidate.substr(0, 1)) == lowercase(symbol.substr(0, 1));
    symbols.emplace(same_start && candidate.size() == symbol.size() ? symbols.begin() : symbols.end(), candidate);
  }
  return fmt::format("unknown element '{}'{}", excerpt(symbol), suggestion(symbol, symbols));
}

std::string_view Element::symbol() const { return gemmi::Element(number()).name(); }
double Element::mass() const { return gemmi::Element(number()).weight(); }
double Element::covalent_radius() const { return gemmi::Element(number()).covalent_r(); }

std::optional<XRayFormFactor> Element::x_ray_form_factor() const {
  const gemmi::El own = gemmi::Element(number()).elem;
  if (!gemmi::IT92<double>::has(own)) return std::nullopt;
  const auto& f = gemmi::IT92<double>::data[number()];
  return XRayFormFactor{{f.a(0), f.a(1), f.a(2), f.a(3)}, {f.b(0), f.b(1), f.b(2), f.b(3)}, f.c()};
}

}  // namespace druse
