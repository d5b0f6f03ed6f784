#include "base/settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/text.hpp"
#include "base/units.hpp"

namespace druse {
namespace {

struct Unit {
  Quantity quantity;
  std::string_view name;
  double size;
};

constexpr std::array known_units = {Unit{Quantity::length, "A", 1},
                                    Unit{Quantity::length, "Å", 1},
                                    Unit{Quantity::length, "nm", 10},
                                    Unit{Quantity::length, "bohr", units::bohr},
                                    Unit{Quantity::pressure, "GPa", 1},
                                    Unit{Quantity::pressure, "TPa", 1e3},
                                    Unit{Quantity::pressure, "MPa", 1e-3},
                                    Unit{Quantity::pressure, "kbar", 0.1},
                                    Unit{Quantity::pressure, "bar", 1e-4},
                                    Unit{Quantity::pressure, "atm", 1.01325e-4},
                                    Unit{Quantity::time, "s", 1},
                                    Unit{Quantity::time, "m", 60},
                                    Unit{Quantity::time, "min", 60},
                                    Unit{Quantity::time, "h", 3600},
                                    Unit{Quantity::time, "d", 86400},
                                    Unit{Quantity::energy, "eV", 1},
                                    Unit{Quantity::energy, "meV", 1e-3},
                                    Unit{Quantity::energy, "Ry", units::hartree / 2},
                                    Unit{Quantity::energy, "Ha", units::hartree}};

/// Writes a value into the variable of a setting, by the variable's type.
struct Assigner {
  const Setting& setting;
  const Table& written;

  [[nodiscard]] double in_range(const Table& item) const {
    const double number = read_quantity(item, setting.quantity);
    if (number < setting.least || number > setting.most) {
      item.fail("{} is out of range; use a value from {} to {}", number, setting.least, setting.most);
    }
    return number;
  }

  [[nodiscard]] std::int64_t whole(const Table& item) const {
    const double number = in_range(item);
    if (number != std::floor(number)) item.fail("expected a whole number, found {}", number);
    return static_cast<std::int64_t>(number);
  }

  void operator()(bool* target) const {
    if (!written.value().is_boolean()) written.fail("expected true or false, without quotes");
    *target = written.value().get<bool>();
  }
  void operator()(int* target) const { *target = static_cast<int>(whole(written)); }
  void operator()(std::int64_t* target) const { *target = whole(written); }
  void operator()(double* target) const { *target = in_range(written); }
  void operator()(std::optional<double>* target) const { *target = in_range(written); }
  void operator()(std::string* target) const { *target = written.text(); }
  void operator()(Path* target) const { *target = written.path(); }
  void operator()(Table* target) const { *target = written; }

  void operator()(std::vector<Path>* target) const {
    target->clear();
    for (const auto& item : written.items()) target->push_back(item.path());
  }

  /// Numbers, or text such as "0, 50 kbar".
  void operator()(std::vector<double>* target) const {
    target->clear();
    for (const auto& item : written.items()) {
      const std::string text = item.value().is_string() ? item.text() : "";
      for (const auto part : split(text, ",")) target->push_back(in_range(item.holding(part)));
      if (text.empty()) target->push_back(in_range(item));
    }
    if (target->empty()) written.fail("expected a number, or several");
    std::ranges::sort(*target);
    target->erase(std::ranges::unique(*target).begin(), target->end());
  }

  /// Numbers, or text such as "1,2,4-8".
  void operator()(std::vector<int>* target) const {
    target->clear();
    for (const auto& item : written.items()) {
      if (!item.value().is_string()) {
        target->push_back(static_cast<int>(whole(item)));
        continue;
      }
      const std::string text = item.text();
      for (const auto part : split(text, ", ")) {
        const auto dash = part.find('-', 1);
        const auto first = whole(item.holding(part.substr(0, dash)));
        const auto last = dash == std::string_view::npos ? first : whole(item.holding(part.substr(dash + 1)));
        if (last < first) item.fail("the range {} runs backwards", excerpt(part));
        for (auto number = first; number <= last; ++number) target->push_back(static_cast<int>(number));
      }
    }
    std::ranges::sort(*target);
    target->erase(std::ranges::unique(*target).begin(), target->end());
  }
};

}  // namespace

double read_quantity(const Table& value, Quantity quantity) {
  if (!value.value().is_string()) return value.number();
  const std::string text = value.text();
  const auto written = trimmed(text);
  const auto digits = written.substr(0, written.find_last_of("0123456789.") + 1);
  const auto unit = trimmed(written.substr(digits.size()));
  const auto number = parse_number(digits);
  if (!number || (quantity == Quantity::plain && !unit.empty())) {
    value.fail("expected a number, found '{}'", excerpt(text));
  }
  if (unit.empty()) return *number;
  std::vector<std::string> choices;
  for (const auto& known : known_units) {
    if (known.quantity != quantity) continue;
    if (lowercase(known.name) == lowercase(unit)) return *number * known.size;
    choices.emplace_back(known.name);
  }
  value.fail("unknown unit '{}'; the units here are {}", excerpt(unit), fmt::join(choices, ", "));
}

int index_of_choice(const Table& value, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, lowercase(value.text()));
  if (found == names.end())
    value.fail("unknown value '{}'{}", excerpt(value.text()),
               suggestion(value.text(), std::vector<std::string>(names.begin(), names.end())));
  return static_cast<int>(found - names.begin());
}

Setting& Setting::range(double low, double high) {
  least = low;
  most = high;
  return *this;
}

Setting& Setting::measures(Quantity measured) {
  quantity = measured;
  return *this;
}

Setting& Setting::keyed() {
  is_keyed = true;
  return *this;
}

Setting& Setting::free_on_resume() {
  is_free_on_resume = true;
  return *this;
}

std::string Setting::flag() const {
  std::string name = "--" + key;
  std::ranges::replace_if(name, [](char c) { return c == '_' || c == '.'; }, '-');
  return name;
}

Document Setting::value() const {
  return std::visit(
      []<class T>(const T* variable) -> Document {
        if constexpr (std::is_same_v<T, Table>) {
          return variable->value();
        } else if constexpr (std::is_same_v<T, std::optional<double>>) {
          return *variable ? Document(**variable) : Document();
        } else {
          return *variable;
        }
      },
      target);
}

std::string Setting::shown_value() const {
  const Document held = value();
  if (held.is_string()) return held.get<std::string>();
  if (held.is_number()) return held.get<double>() < least ? "" : fmt::format("{}", held.get<double>());
  return held.empty() ? "" : held.dump();
}

void Setting::assign(const Table& written) const { std::visit(Assigner{*this, written}, target); }

void Setting::assign_flag(const std::vector<std::string>& words) const {
  if (is_keyed) {
    Document entries = Document::object();
    for (const auto& word : words) {
      for (const auto entry : split(word, ",")) {
        const Words sides = split(entry, "= ");
        if (sides.size() != 2) fail("{}: expected KEY=VALUE, found '{}'", flag(), excerpt(entry));
        entries[sides[0]] = sides[1];
      }
    }
    assign(Table(entries, flag()));
    return;
  }
  const bool is_list = std::holds_alternative<std::vector<double>*>(target) ||
                       std::holds_alternative<std::vector<int>*>(target) ||
                       std::holds_alternative<std::vector<Path>*>(target) || std::holds_alternative<Table*>(target);
  assign(Table(is_list ? Document(words) : Document(words.back()), flag()));
}

Setting& Settings::add(std::string key, Setting::Target target, std::string help) {
  return settings_.emplace_back(Setting{.key = std::move(key), .target = target, .help = std::move(help)});
}

Document Settings::binding_values() const {
  Document values;
  for (const Setting& setting : settings_) {
    if (!setting.is_free_on_resume) values[setting.key] = setting.value();
  }
  return values;
}

void Settings::assign(const Table& table, std::vector<std::string> also_allowed) const {
  std::map<std::string, Settings> sub_tables;
  std::vector<const Setting*> direct;
  for (const auto& setting : settings_) {
    const std::string head(before(setting.key, "."));
    if (std::ranges::find(also_allowed, head) == also_allowed.end()) also_allowed.push_back(head);
    if (head == setting.key) {
      direct.push_back(&setting);
    } else {
      sub_tables[head].settings_.emplace_back(setting).key.erase(0, head.size() + 1);
    }
  }
  table.refuse_keys_other_than(also_allowed);
  for (const auto* setting : direct) {
    if (table.has(setting->key)) setting->assign(table.at(setting->key));
  }
  for (const auto& [name, settings] : sub_tables) {
    if (table.has(name)) settings.assign(table.at(name));
  }
}

}  // namespace druse
