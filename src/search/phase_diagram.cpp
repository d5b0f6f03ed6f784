#include "search/phase_diagram.hpp"

#include <numeric>

#include "base/units.hpp"
#include "search/ranking.hpp"

namespace druse {
namespace {

constexpr int steps_of_a_curve = 40;
constexpr int steps_of_a_scan = 200;

/// In eV/atom. Without it, the noise of relaxations would make transitions among phases that tie.
constexpr double least_lead = 1e-4;

bool is_of_one_kind(const Record& a, const Record& b) {
  return a.status == Status::relaxed && b.status == Status::relaxed && a.space_group == b.space_group &&
         a.structure.composition() == b.structure.composition() && a.reversed_spins.empty() == b.reversed_spins.empty();
}

/// At one pressure.
bool is_same_phase(const Record& a, const Record& b) {
  return is_of_one_kind(a, b) && distance(a.fingerprint, b.fingerprint) < 2 * Fingerprint::usual_tolerance &&
         std::abs(std::log(a.structure.volume() / b.structure.volume())) < 0.02;
}

}  // namespace

std::size_t PhaseDiagram::add(std::size_t home, const Record& record, const std::map<std::size_t, Record>& elsewhere) {
  Phase fresh{{{home, record}}, {home}};
  for (const auto& [pressure, outcome] : elsewhere) {
    fresh.tried.insert(pressure);
    if (is_of_one_kind(record, outcome)) fresh.at.emplace(pressure, outcome);
  }
  // Two that meet at one pressure but part at another are two phases.
  const auto known = std::ranges::find_if(phases_, [&](const Phase& phase) {
    int same = 0;
    for (const auto& [pressure, own] : fresh.at) {
      if (!phase.at.contains(pressure)) continue;
      if (!is_same_phase(own, phase.at.at(pressure))) return false;
      ++same;
    }
    return same > 0;
  });
  if (known == phases_.end()) {
    phases_.push_back(std::move(fresh));
    return phases_.size() - 1;
  }
  known->at.merge(fresh.at);
  known->tried.merge(fresh.tried);
  return known - phases_.begin();
}

double PhaseDiagram::pressure_at(Place place) const {
  return place.part == 0 ? pressures_[place.interval]
                         : std::lerp(pressures_[place.interval], pressures_[place.interval + 1], place.part);
}

std::optional<double> PhaseDiagram::enthalpy_at(const Phase& phase, Place place) const {
  const auto [i, t] = place;
  if (!phase.at.contains(i) || (t > 0 && !phase.at.contains(i + 1))) return std::nullopt;
  const Record& low = phase.at.at(i);
  if (t == 0) return low.enthalpy;
  const Record& high = phase.at.at(i + 1);
  const double width = (pressures_[i + 1] - pressures_[i]) * units::gpa;
  const double rise = high.enthalpy - low.enthalpy;
  return low.enthalpy + t * rise +
         t * (1 - t) *
             ((1 - t) * (low.structure.volume_per_atom() * width - rise) -
              t * (high.structure.volume_per_atom() * width - rise));
}

Fractions PhaseDiagram::fractions_of(const Phase& phase) const {
  return blocks_.fractions_of(blocks_.units_of(phase.example().structure.composition()));
}

Hull PhaseDiagram::hull_at(Place place) const {
  std::vector<std::size_t> simplest_first(phases_.size());
  std::iota(simplest_first.begin(), simplest_first.end(), 0);
  std::ranges::stable_sort(simplest_first, {}, [&](std::size_t i) { return complexity_of(phases_[i].example()); });
  Hull hull(blocks_.size());
  for (const std::size_t i : simplest_first) {
    const Fractions fractions = fractions_of(phases_[i]);
    const auto enthalpy = enthalpy_at(phases_[i], place);
    if (enthalpy && *enthalpy < hull.floor_at(fractions) - least_lead)
      hull.add({fractions, *enthalpy, static_cast<std::int64_t>(i)});
  }
  return hull;
}

std::set<std::size_t> PhaseDiagram::stable_at(Place place) const {
  std::set<std::size_t> stable;
  for (const Hull::Point& vertex : hull_at(place).vertices()) stable.insert(vertex.name);
  return stable;
}

double PhaseDiagram::height_of(const Phase& phase, std::size_t pressure) const {
  return std::max(0.0, phase.at.at(pressure).enthalpy - hull_at({pressure, 0}).floor_at(fractions_of(phase)));
}

bool PhaseDiagram::can_interpolate(std::size_t interval) const {
  std::set<std::size_t> stable = stable_at({interval, 0});
  stable.merge(stable_at({interval + 1, 0}));
  return std::ranges::all_of(stable, [&](std::size_t i) { return enthalpy_at(phases_[i], {interval, 1}).has_value(); });
}

std::vector<std::vector<std::array<double, 2>>> PhaseDiagram::curves() const {
  std::vector<std::vector<std::array<double, 2>>> curves(phases_.size());
  for (std::size_t interval = 0; interval < pressures_.size(); ++interval) {
    const bool is_last = interval + 1 == pressures_.size();
    const bool is_known = !is_last && can_interpolate(interval);
    for (int step = 0; step < (is_last ? 1 : steps_of_a_curve); ++step) {
      const Place place{interval, static_cast<double>(step) / steps_of_a_curve};
      const Hull hull = hull_at(place);
      for (std::size_t i = 0; i < phases_.size(); ++i) {
        const auto enthalpy = step == 0 || is_known ? enthalpy_at(phases_[i], place) : std::nullopt;
        curves[i].push_back(
            {pressure_at(place),
             enthalpy ? std::max(0.0, *enthalpy - hull.floor_at(fractions_of(phases_[i]))) : std::nan("")});
      }
    }
  }
  return curves;
}

std::vector<Transition> PhaseDiagram::transitions() const {
  std::vector<Transition> found;
  for (std::size_t interval = 0; interval + 1 < pressures_.size(); ++interval) {
    std::set<std::size_t> below = stable_at({interval, 0});
    const auto change_to = [&](const std::set<std::size_t>& above, std::optional<double> pressure) {
      if (above == below) return;
      Transition& transition = found.emplace_back(Transition{interval, pressure});
      std::ranges::set_difference(below, above, std::back_inserter(transition.from));
      std::ranges::set_difference(above, below, std::back_inserter(transition.to));
      below = above;
    };
    for (int step = 1, steps = can_interpolate(interval) ? steps_of_a_scan : 0; step <= steps; ++step) {
      double low = (step - 1.0) / steps;
      const double end = static_cast<double>(step) / steps;
      while (stable_at({interval, end}) != below) {
        double high = end;
        while (high - low > 1e-6) (stable_at({interval, (low + high) / 2}) == below ? low : high) = (low + high) / 2;
        change_to(stable_at({interval, high}), pressure_at({interval, high}));
        low = high;
      }
    }
    change_to(stable_at({interval + 1, 0}), std::nullopt);
  }
  return found;
}

}  // namespace druse
