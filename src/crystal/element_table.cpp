#include "crystal/element_table.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace druse {
namespace {

Element element_named(std::string_view symbol, const Table& where) {
  const auto element = Element::find(trimmed(symbol));
  if (!element) where.fail("{}", Element::complaint(symbol));
  return *element;
}

}  // namespace

std::map<Element, Table> by_element(const Table& table) {
  std::map<Element, Table> entries;
  for (const auto& key : table.keys()) {
    const Table entry = table.at(key);
    if (!entries.emplace(element_named(key, entry), entry).second) entry.fail("this element is given twice");
  }
  return entries;
}

std::map<ElementPair, Table> by_element_pair(const Table& table) {
  std::map<ElementPair, Table> entries;
  for (const auto& key : table.keys()) {
    const Table entry = table.at(key);
    const Words symbols = split(key, "- ");
    if (symbols.size() != 2) entry.fail("expected a pair of elements, such as \"Ti-O\"");
    const Element a = element_named(symbols[0], entry);
    const Element b = element_named(symbols[1], entry);
    if (!entries.emplace(std::minmax(a, b), entry).second) entry.fail("this pair is given twice");
  }
  return entries;
}

}  // namespace druse
