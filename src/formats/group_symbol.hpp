#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "crystal/symmetry.hpp"

namespace druse {

struct NamedSetting {
  std::string name;  ///< "F d -3 m:2"
  int number;
  char choice;  ///< '1' or '2' for the origin, 'H' or 'R' for the axes, else 0
  std::vector<Operation> operations;
};

/// Every setting that a Hermann-Mauguin symbol or a number can stand for, the usual one first. Takes short and full
/// symbols, old and new, with or without spaces and underscores, and with a suffix such as ":2", "Z" or "H".
std::vector<NamedSetting> settings_named(std::string_view symbol);

std::vector<Operation> operations_of_hall_symbol(const std::string& symbol);

/// The symbol by which other programs know a setting: "P 42/m n m", "F d -3 m :1".
std::string symbol_of_hall_symbol(const std::string& symbol);

}  // namespace druse
