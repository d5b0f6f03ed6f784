#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/table.hpp"

namespace druse {

/// What a number measures, which decides the units that it may be written with ("10 kbar", "2h").
enum class Quantity : std::uint8_t { plain, length, pressure, time, energy };

/// A number with an optional unit, in Å, GPa, seconds or eV.
double read_quantity(const Table& value, Quantity quantity);

/// Which of the names a value is, in any letter case.
int index_of_choice(const Table& value, std::span<const std::string_view> names);

template <class Choice>
Choice choice_in(const Table& value, std::span<const std::string_view> names) {
  return static_cast<Choice>(index_of_choice(value, names));
}

/// One setting, bound to the variable that holds it. The variable's first value is the default. The TOML key, the
/// flag, the record in the store and the reference page all come from this one declaration.
struct Setting {
  using Target = std::variant<bool*, int*, std::int64_t*, double*, std::optional<double>*, std::string*, Path*,
                              std::vector<int>*, std::vector<double>*, std::vector<Path>*, Table*>;

  std::string key;  ///< "shares.random" is `random` in the table `[shares]`, and the flag `--shares-random`
  Target target;
  std::string help;
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  Quantity quantity = Quantity::plain;
  bool is_keyed = false;  ///< a table, written KEY=VALUE after its flag
  bool is_free_on_resume = false;

  Setting& range(double low, double high);
  Setting& measures(Quantity measured);
  Setting& keyed();
  Setting& free_on_resume();

  [[nodiscard]] std::string flag() const;
  [[nodiscard]] Document value() const;
  [[nodiscard]] std::string shown_value() const;
  void assign(const Table& written) const;

  /// Assigns what followed the flag on the command line, once for each time that it was given.
  void assign_flag(const std::vector<std::string>& words) const;
};

class Settings {
 public:
  Setting& add(std::string key, Setting::Target target, std::string help);
  [[nodiscard]] const std::deque<Setting>& all() const { return settings_; }

  /// Of those that may not change on resuming, by key.
  [[nodiscard]] Document binding_values() const;

  /// Assigns every key of the table. Keys that are neither declared nor in `also_allowed` are refused.
  void assign(const Table& table, std::vector<std::string> also_allowed = {}) const;

 private:
  std::deque<Setting> settings_;
};

/// Calls describe(heading, settings) for a struct that declares its keys.
template <class Keys, class Describe>
void describe_keys(std::string_view heading, const Describe& describe) {
  Keys keys;
  Settings settings;
  keys.declare(settings);
  describe(heading, settings);
}

}  // namespace druse
