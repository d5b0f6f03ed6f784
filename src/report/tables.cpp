#include "report/tables.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "crystal/space_group.hpp"
#include "report/phase_tables.hpp"

namespace druse {
namespace {

std::string enthalpy_or_dash(std::optional<double> enthalpy) {
  return enthalpy ? fmt::format("{:.6f}", *enthalpy) : "-";
}

std::string fate_of(const Record& record) {
  if (record.status == Status::failed) return fmt::format("failed: {}", before(record.note, "\n"));
  if (record.falls_to > 0) return fmt::format("saddle point, falls to {}", record.falls_to);
  if (record.duplicate_of > 0) return fmt::format("same as {}", record.duplicate_of);
  if (record.status == Status::sampled && record.predicted)
    return fmt::format("sampled; the model was off by {:+.0f} meV/atom", 1e3 * (*record.predicted - record.enthalpy));
  return record.is_ranked ? "ranked" : std::string(name_of(record.status));
}

}  // namespace

std::string group_label(int number) {
  return number > 0 ? fmt::format("{} ({})", GroupSetting::standard(number).short_symbol, number) : "-";
}

std::string origin_label(const Record& record) {
  const std::string parents = record.parents.empty() ? "" : fmt::format(" of {}", fmt::join(record.parents, " and "));
  return record.origin + parents + (record.start_group > 0 ? fmt::format(" in {}", record.start_group) : "");
}

std::string remarks_on(const RankedStructure& ranked) {
  const Record& record = ranked.record;
  std::string text = origin_label(record);
  if (!record.reversed_spins.empty()) text += ", antiparallel spins";
  if (ranked.tied_within) text += ", tie";
  if (record.band_gap) text += *record.band_gap > 0 ? fmt::format(", gap {:.2f} eV", *record.band_gap) : ", metal";
  if (!ranked.phonons.is_null()) text += ", phonons " + ranked.phonons.value("verdict", "");
  return text;
}

std::string ranking_table(std::span<const RankedStructure> ranking) {
  if (!ranking.empty() && !ranking[0].fractions.empty()) return hull_table(ranking);
  constexpr std::string_view row = "{:>4} {:>7}  {:<14} {:<17} {:>13} {:>9} {:>9} {:>6}  {}\n";
  std::string text =
      fmt::format(row, "rank", "id", "cell", "space group", "H (eV/atom)", "dH (meV)", "Å³/atom", "found", "origin");
  for (std::size_t i = 0; i < ranking.size(); ++i) {
    const Record& record = ranking[i].record;
    text += fmt::format(
        row, i + 1, record.id, record.structure.composition().formula(), group_label(record.space_group),
        enthalpy_or_dash(record.enthalpy), fmt::format("{:.2f}", 1e3 * ranking[i].height),
        fmt::format("{:.3f}", record.structure.volume_per_atom()), ranking[i].times_found, remarks_on(ranking[i]));
  }
  if (ranking.size() > 1 && ranking[1].tied_within) {
    text += fmt::format("A tie is within {:g} meV/atom of the first, which is closer than this engine can tell.\n",
                        1e3 * ranking[1].tied_within.value_or(0));
  }
  return text;
}

std::string generation_table(std::span<const Record> records, std::optional<double> lowest, bool is_mixture) {
  constexpr std::string_view row = "{:>7}  {:<14} {:<17} {:>13} {:>13}  {:<30} {}\n";
  std::string text = fmt::format(row, "id", "cell", "space group", "H (eV/atom)", "lowest so far", "origin", "fate");
  for (const Record& record : records) {
    const bool has_failed = record.status == Status::failed;
    if (record.status == Status::relaxed) lowest = std::min(lowest.value_or(record.enthalpy), record.enthalpy);
    text += fmt::format(row, record.id, has_failed ? "-" : record.structure.composition().formula(),
                        group_label(record.space_group), has_failed ? "-" : enthalpy_or_dash(record.enthalpy),
                        is_mixture ? "-" : enthalpy_or_dash(lowest), origin_label(record), fate_of(record));
  }
  return text;
}

std::string structure_table(const Document& description) {
  const double volume = description.at("volume_a3");
  const int atoms = description.at("atoms");
  return fmt::format(
      "Cell         {}, {} atoms\nSpace group  {}\nLengths      {:.5f} Å\nAngles       {:.4f} degrees\n"
      "Volume       {:.4f} Å³, {:.4f} Å³/atom, {:.4f} g/cm³\n",
      description.at("formula").get<std::string>(), atoms, group_label(description.at("space_group")),
      fmt::join(description.at("lengths_a").get<std::vector<double>>(), " "),
      fmt::join(description.at("angles_deg").get<std::vector<double>>(), " "), volume, volume / atoms,
      description.at("density_g_per_cm3").get<double>());
}

std::string accounts_line(const Document& accounts, int label_width) {
  if (accounts.is_null()) return "";
  return fmt::format(
      "{:{}}{:.3f} s at 100 MHz; chips: {}, busy {:.0f}% of their runs; logics loaded: {}\n", "FPGA", label_width,
      accounts["seconds"].get<double>(), accounts["chips"].get<int>(),
      100 * accounts["computing_cycles"].get<double>() / std::max(1.0, accounts["running_cycles"].get<double>()),
      accounts["switches"].get<int>());
}

std::string details_table(const Evaluation& evaluation, int label_width) {
  const Document& details = evaluation.details;
  std::string text;
  if (details.contains("magnetization_bohr"))
    text += fmt::format("{:{}}{:.4f} Bohr magnetons in the cell\n", "Moment", label_width,
                        details["magnetization_bohr"].get<double>());
  if (details.contains("band_gap_ev")) {
    const double gap = details["band_gap_ev"];
    text += fmt::format("{:{}}{}\n", "Band gap", label_width,
                        gap > 0 ? fmt::format("{:.3f} eV, on the k mesh", gap) : "none");
  }
  if (details.contains("dft")) {
    const Document& dft = details["dft"];
    text += fmt::format(
        "{:{}}{}, {}, cut-off {:.0f} eV ({:.4g} Ry), k mesh {} ({} distinct), {} bands, {} SCF iterations\n", "DFT",
        label_width, dft["xc"].get<std::string>(), dft["pseudo"].get<std::string>(), dft["ecut_ev"].get<double>(),
        2 * dft["ecut_ev"].get<double>() / units::hartree, fmt::join(dft["kpoints"].get<std::vector<int>>(), "x"),
        dft["irreducible_kpoints"].get<int>(), dft["bands"].get<int>(), dft["iterations"].get<int>());
  }
  return text + accounts_line(details.contains("fpga") ? details["fpga"] : Document(), label_width);
}

std::string evaluation_table(const Structure& structure, const Evaluation& evaluation) {
  const Mat3 stress = evaluation.stress / units::gpa;
  std::string text = fmt::format(
      "Energy    {:.8f} eV, {:.8f} eV/atom\nPressure  {:.6f} GPa\n{}\nStress (GPa, tension positive)\n",
      evaluation.energy, evaluation.energy / structure.size(), -stress.trace() / 3, details_table(evaluation, 10));
  for (const auto& row : stress.colwise()) text += fmt::format("{:10}{:14.6f}\n", "", fmt::join(row, ""));
  text += "\nForces (eV/Å)\n";
  for (int atom = 0; atom < structure.size(); ++atom) {
    text += fmt::format("{:6} {:3}{:14.6f}\n", atom + 1, structure.elements[atom].symbol(),
                        fmt::join(evaluation.forces[atom], ""));
  }
  return text;
}

constexpr std::string_view summary_row = "{:>12} {:>11} {:>4} {:>6} {:>14} {:>14} {:>8}  {:<17} {}\n";

std::string summary_heading() {
  return fmt::format(summary_row, "# generation", "relaxations", "new", "failed", "lowest_so_far", "lowest_here", "id",
                     "space_group", "origin");
}

std::string summary_line(const GenerationSummary& summary) {
  const Record lowest = summary.lowest.value_or(Record{.origin = "-"});
  return fmt::format(summary_row, summary.number, summary.relaxations, summary.distinct, summary.failed,
                     enthalpy_or_dash(summary.lowest_so_far), summary.lowest ? enthalpy_or_dash(lowest.enthalpy) : "-",
                     lowest.id, group_label(lowest.space_group), origin_label(lowest));
}

}  // namespace druse
