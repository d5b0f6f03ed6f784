#pragma once

#include <map>
#include <utility>

#include "base/table.hpp"
#include "crystal/element.hpp"

// Tables of settings whose keys are elements, or pairs of them.
namespace druse {

/// The lighter element first.
using ElementPair = std::pair<Element, Element>;

/// { Ti = ..., O = ... }
std::map<Element, Table> by_element(const Table& table);

/// { "Ti-O" = ... }, in either order.
std::map<ElementPair, Table> by_element_pair(const Table& table);

}  // namespace druse
