#include "report/phase_tables.hpp"

#include "crystal/space_group.hpp"

namespace druse {

std::string hull_table(std::span<const RankedStructure> ranking) {
  constexpr std::string_view row = "{:>4} {:>7}  {:<14} {:<17} {:>13} {:>15} {:>16} {:>8} {:>6}  {}\n";
  std::string text = fmt::format(row, "rank", "id", "cell", "space group", "H (eV/atom)", "formation (eV)",
                                 "above hull (meV)", "Å³/atom", "found", "origin");
  bool lacks_a_block = false;
  for (int rank = 0; const RankedStructure& ranked : ranking) {
    const Record& record = ranked.record;
    lacks_a_block = lacks_a_block || !ranked.formation;
    text += fmt::format(
        row, ++rank, record.id, record.structure.composition().formula(), group_label(record.space_group),
        fmt::format("{:.6f}", record.enthalpy), ranked.formation ? fmt::format("{:.4f}", *ranked.formation + 0.0) : "-",
        ranked.is_stable ? "stable" : fmt::format("{:.2f}", 1e3 * ranked.height),
        fmt::format("{:.3f}", record.structure.volume_per_atom()), ranked.times_found, remarks_on(ranked));
  }
  const auto tie =
      std::ranges::find_if(ranking, [](const RankedStructure& ranked) { return ranked.tied_within.has_value(); });
  if (tie != ranking.end())
    text += fmt::format("A tie is within {:g} meV/atom of the hull, which is closer than this engine can tell.\n",
                        1e3 * tie->tied_within.value_or(0));
  if (lacks_a_block) text += "A pure element or block has not been relaxed yet, so the hull is open on that side.\n";
  return text;
}

std::vector<std::string> phase_names(const PhaseDiagram& diagram) {
  std::vector<std::string> names;
  std::map<std::string, int> uses;
  for (const Phase& phase : diagram.phases()) {
    const Record& record = phase.example();
    const std::string name = fmt::format("{} {}", record.structure.composition().with_units(1).formula(),
                                         GroupSetting::standard(record.space_group).short_symbol);
    const int use = ++uses[name];
    names.push_back(use == 1 ? name : fmt::format("{} #{}", name, use));
  }
  return names;
}

namespace {

std::string heights_table(const PhaseDiagram& diagram) {
  const auto& pressures = diagram.pressures();
  const auto names = phase_names(diagram);
  std::string text = fmt::format(
      "Enthalpy above the stable phases, in meV/atom; - where it does not hold, ? where it is untried:\n{:<24} {:>5}",
      "phase", "atoms");
  for (const double pressure : pressures) text += fmt::format(" {:>10}", fmt::format("{} GPa", pressure));
  std::multimap<std::pair<double, std::size_t>, std::string> rows;  // by the least height, and its pressure
  for (std::size_t i = 0; const Phase& phase : diagram.phases()) {
    std::string row = fmt::format("\n{:<24} {:>5}", names[i++], phase.example().structure.size());
    std::pair<double, std::size_t> lowest{std::numeric_limits<double>::max(), 0};
    for (std::size_t run = 0; run < pressures.size(); ++run) {
      if (!phase.at.contains(run)) {
        row += fmt::format(" {:>10}", phase.tried.contains(run) ? "-" : "?");
        continue;
      }
      const double height = diagram.height_of(phase, run);
      lowest = std::min(lowest, {std::round(1e6 * height), run});
      row += fmt::format(" {:>10.1f}", 1e3 * height);
    }
    rows.emplace(lowest, std::move(row));
  }
  for (const auto& entry : rows) text += entry.second;
  return text;
}

}  // namespace

std::string phase_table(const PhaseDiagram& diagram) {
  const auto& pressures = diagram.pressures();
  const auto names = phase_names(diagram);
  std::string text = heights_table(diagram);
  const auto sum_of = [&](const std::vector<std::size_t>& phases) {
    std::string sum;
    for (const std::size_t phase : phases) sum += (sum.empty() ? "" : " + ") + names[phase];
    return sum;
  };
  const std::vector<Transition> transitions = diagram.transitions();
  text += transitions.empty() ? "\n\nThere is no transition.\n" : "\n\nTransitions, by interpolation:\n";
  for (const auto& [interval, pressure, from, to] : transitions) {
    text += pressure ? fmt::format("  at {:.1f} GPa: ", *pressure)
                     : fmt::format("  between {} and {} GPa: ", pressures[interval], pressures[interval + 1]);
    if (from.empty() || to.empty()) {
      text += fmt::format("{} {} the hull\n", sum_of(from.empty() ? to : from), from.empty() ? "comes onto" : "leaves");
    } else {
      text += fmt::format("{} gives way to {}\n", sum_of(from), sum_of(to));
    }
  }
  const auto is_tried = [&](const Phase& phase) { return phase.tried.size() == pressures.size(); };
  if (std::ranges::all_of(diagram.phases(), is_tried) &&
      std::ranges::any_of(transitions, [](const Transition& transition) { return !transition.pressure; }))
    text += "Where a range is given, a phase holds at only one end. Add pressures within it, and run again.\n";
  return text;
}

}  // namespace druse
