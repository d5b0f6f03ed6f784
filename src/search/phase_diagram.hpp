#pragma once

#include <map>
#include <set>

#include "search/hull.hpp"
#include "store/record.hpp"

namespace druse {

/// One structure over the pressures of a series, which go by their indices.
struct Phase {
  std::map<std::size_t, Record> at;  ///< where it holds: elsewhere it turned into another, or is yet to be relaxed
  std::set<std::size_t> tried, awaited;

  [[nodiscard]] const Record& example() const { return at.begin()->second; }
};

/// Where the stable phases change.
struct Transition {
  std::size_t interval;            ///< between this pressure and the next
  std::optional<double> pressure;  ///< GPa; unknown if a phase holds at only one of the two
  std::vector<std::size_t> from, to;
};

/// Enthalpy against pressure. Between two pressures, a phase's is the cubic that has dH/dP = V at both.
class PhaseDiagram {
 public:
  PhaseDiagram(Blocks blocks, std::vector<double> pressures_gpa)
      : blocks_(std::move(blocks)), pressures_(std::move(pressures_gpa)) {}

  /// A structure, and what it became at other pressures. Returns its phase, which may be known already.
  std::size_t add(std::size_t home, const Record& record, const std::map<std::size_t, Record>& elsewhere);

  /// Marks the phase as awaited at that pressure. False if it was, or has been tried there.
  bool claim(std::size_t phase, std::size_t pressure) {
    return !phases_[phase].tried.contains(pressure) && phases_[phase].awaited.insert(pressure).second;
  }

  [[nodiscard]] const std::vector<double>& pressures() const { return pressures_; }
  [[nodiscard]] const std::vector<Phase>& phases() const { return phases_; }

  /// Above the hull, in eV/atom, at a pressure where it holds.
  [[nodiscard]] double height_of(const Phase& phase, std::size_t pressure) const;

  /// For each phase, points {GPa, height}. The height is NaN where the phase is not known.
  [[nodiscard]] std::vector<std::vector<std::array<double, 2>>> curves() const;

  [[nodiscard]] std::vector<Transition> transitions() const;

 private:
  /// The part of the way from one pressure to the next. At 0, the next does not matter.
  struct Place {
    std::size_t interval;
    double part;
  };

  [[nodiscard]] double pressure_at(Place place) const;
  [[nodiscard]] std::optional<double> enthalpy_at(const Phase& phase, Place place) const;
  [[nodiscard]] Fractions fractions_of(const Phase& phase) const;
  [[nodiscard]] Hull hull_at(Place place) const;
  [[nodiscard]] std::set<std::size_t> stable_at(Place place) const;

  /// Whether all that are stable at either end hold at both.
  [[nodiscard]] bool can_interpolate(std::size_t interval) const;

  Blocks blocks_;
  std::vector<double> pressures_;
  std::vector<Phase> phases_;
};

}  // namespace druse
