#include "crystal/composition.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "crystal/atom_sizes.hpp"

namespace druse {
namespace {

std::string with_plain_digits(std::string_view formula) {
  constexpr std::string_view subscript_prefix = "\xE2\x82";  // U+2080 to U+2089 end in the bytes 0x80 to 0x89
  std::string plain(formula);
  for (auto at = plain.find(subscript_prefix); at != std::string::npos && at + 2 < plain.size();
       at = plain.find(subscript_prefix, at + 1)) {
    const int digit = static_cast<unsigned char>(plain[at + 2]) - 0x80;
    if (digit >= 0 && digit <= 9) plain.replace(at, 3, std::to_string(digit));
  }
  return plain;
}

class FormulaParser {
 public:
  explicit FormulaParser(std::string_view formula) : text_(with_plain_digits(formula)), rest_(trimmed(text_)) {}

  Composition parse() {
    std::vector<Composition> open(1);
    for (; !rest_.empty(); rest_ = trimmed(rest_)) {
      Composition part;
      if (take("([")) {
        if (open.size() > 16) refuse("brackets are nested more than 16 deep");
        open.emplace_back();
        continue;
      }
      if (take(")]")) {
        if (open.size() == 1) refuse("a bracket is closed but was not opened");
        part = open.back();
        open.pop_back();
      } else {
        part.counts[element()] = 1;
      }
      const long times = count();
      for (const auto& [element, atoms] : part.counts) {
        if (open.back().atoms() + atoms * times > most_atoms) refuse(fmt::format("it has over {} atoms", most_atoms));
        open.back().counts[element] += static_cast<int>(atoms * times);
      }
    }
    if (open.size() > 1) refuse("a bracket is not closed");
    if (open[0].counts.empty()) refuse("it names no element");
    return open[0];
  }

 private:
  [[noreturn]] void refuse(std::string_view why) const { fail("formula '{}': {}", excerpt(text_), why); }

  bool take(std::string_view any_of) {
    if (any_of.find(rest_[0]) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }

  Element element() {
    if (rest_[0] == '.') refuse("counts must be whole numbers");
    if (std::islower(static_cast<unsigned char>(rest_[0])) != 0) {
      refuse("each element starts with a capital letter, as in TiO2; Co and CO differ");
    }
    if (std::isupper(static_cast<unsigned char>(rest_[0])) == 0) {
      refuse(fmt::format("expected an element at '{}'", excerpt(rest_)));
    }
    const auto symbol = rest_.substr(0, rest_.find_first_not_of("abcdefghijklmnopqrstuvwxyz", 1));
    const auto found = Element::find(symbol);
    if (!found) refuse(Element::complaint(symbol));
    rest_.remove_prefix(symbol.size());
    return *found;
  }

  long count() {
    const auto digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
    if (digits.empty()) return 1;
    rest_.remove_prefix(digits.size());
    if (rest_.starts_with('.')) refuse("counts must be whole numbers");
    if (digits[0] == '0') refuse("a count starts with zero; was the letter O meant?");
    return std::min<long>(parse_integer(digits).value_or(most_atoms + 1), most_atoms + 1);
  }

  std::string text_;
  std::string_view rest_;
};

}  // namespace

Composition Composition::parse(std::string_view formula) { return FormulaParser(formula).parse(); }

int Composition::atoms() const {
  int total = 0;
  for (const auto& [element, count] : counts) total += count;
  return total;
}

std::vector<Element> Composition::elements() const {
  std::vector<Element> present;
  present.reserve(counts.size());
  for (const auto& [element, count] : counts) present.push_back(element);
  return present;
}

int Composition::formula_units() const {
  int divisor = 0;
  for (const auto& [element, count] : counts) divisor = std::gcd(divisor, count);
  return divisor;
}

Composition Composition::with_units(int units) const {
  Composition scaled = *this;
  const int present = std::max(1, formula_units());
  for (auto& [element, count] : scaled.counts) count = count / present * units;
  return scaled;
}

std::vector<Element> Composition::written_order() const {
  auto order = elements();
  std::ranges::stable_sort(order, {}, electronegativity);
  return order;
}

std::string Composition::formula() const {
  std::string text;
  for (const Element element : written_order()) {
    text += element.symbol();
    if (counts.at(element) > 1) text += std::to_string(counts.at(element));
  }
  return text;
}

}  // namespace druse
