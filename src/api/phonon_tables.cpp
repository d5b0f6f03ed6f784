#include "api/phonon_tables.hpp"

#include <fmt/ranges.h>

#include <set>

#include "report/tables.hpp"

namespace druse {
namespace {

double number_at(const Document& document, const char* key) { return document.at(key); }

/// "2.31i" for one that is imaginary.
std::string frequency_label(double thz) { return fmt::format("{:.2f}{}", std::abs(thz), thz <= -0.005 ? "i" : ""); }

std::string special_point_table(const Document& dispersion) {
  constexpr std::size_t most_columns = 12;
  std::string table = "Frequencies in THz:\n";
  std::set<std::string> shown;
  for (const Document& label : dispersion.at("labels")) {
    const std::string name = label.at("name");
    if (!shown.insert(name).second) continue;
    const std::vector<double> frequencies = dispersion.at("frequencies_thz").at(label.at("index").get<int>());
    table += "  " + name;
    for (std::size_t i = 0; i < std::min(frequencies.size(), most_columns); ++i) {
      const bool is_cut = i + 1 == most_columns && frequencies.size() > most_columns;
      const std::string text = frequency_label(is_cut ? frequencies.back() : frequencies[i]);
      table += fmt::format("{}{:>8}", is_cut ? "  ..." : "", text.ends_with('i') ? text : text + " ");
    }
    table.erase(table.find_last_not_of(' ') + 1) += '\n';
  }
  return table;
}

std::string thermal_rows(const Document& rows, fmt::format_string<double, double, double, double> format) {
  std::string text;
  for (const Document& row : rows) {
    text += fmt::format(format, number_at(row, "temperature_k"), number_at(row, "free_energy_ev_per_atom"),
                        number_at(row, "entropy_kb_per_atom"), number_at(row, "heat_capacity_kb_per_atom"));
  }
  return text;
}

std::string dispersion_columns(const Document& dispersion) {
  const std::vector<double> distances = dispersion.at("distances");
  std::vector<std::string> names(distances.size(), "-");
  for (const Document& label : dispersion.at("labels")) names.at(label.at("index")) = label.at("name");
  std::string text = "distance_per_a\tpoint\tq1\tq2\tq3";
  for (std::size_t band = 1; band <= dispersion.at("frequencies_thz").at(0).size(); ++band)
    text += fmt::format("\tband{}_thz", band);
  for (std::size_t i = 0; i < distances.size(); ++i) {
    const auto joined = [&](const char* key) {
      return fmt::to_string(fmt::join(dispersion.at(key).at(i).get<std::vector<double>>(), "\t"));
    };
    text +=
        fmt::format("\n{:.6f}\t{}\t{}\t{}", distances[i], names[i], joined("wave_vectors"), joined("frequencies_thz"));
  }
  return text + "\n";
}

}  // namespace

std::string phonon_verdict(const Document& phonons) {
  const std::string verdict = phonons.at("verdict");
  const double lowest = phonons.at("lowest_thz");
  const std::vector<double> q = phonons.at("lowest_at");
  const std::string mode = fmt::format("{} THz at q = ({:.3g})", frequency_label(lowest), fmt::join(q, ", "));
  if (verdict == "unstable") return fmt::format("unstable, with {}", mode);
  if (verdict == "doubtful") return fmt::format("doubtful: {} is only interpolated", mode);
  return lowest <= -0.005 ? fmt::format("stable, since {} is within the noise", mode) : "stable";
}

std::string phonon_table(const Document& phonons) {
  const int displacements = phonons.at("displacements");
  const std::vector<int> mesh = phonons.at("mesh");
  const bool is_stable = phonons.at("verdict") == "stable";
  return fmt::format(
      "Primitive    {}, {}\nSupercell    {} atoms, {:.1f} Å across, with {} displacement{} of {:g} Å\n"
      "Frequencies  {} to {} THz\nZero point   {:.6f} eV/atom\nVerdict      {}\n\n{}\n"
      "For each atom, on a mesh of {}{}:\n   T (K)   free energy (eV)   entropy (kB)   heat capacity (kB)\n{}",
      phonons.at("formula").get<std::string>(), group_label(phonons.at("space_group")),
      number_at(phonons, "supercell_atoms"), number_at(phonons, "supercell_width_a"), displacements,
      displacements > 1 ? "s" : "", number_at(phonons, "displacement_a"), frequency_label(phonons.at("lowest_thz")),
      frequency_label(phonons.at("highest_thz")), number_at(phonons, "zero_point_ev_per_atom"), phonon_verdict(phonons),
      special_point_table(phonons.at("dispersion")), fmt::join(mesh, "x"),
      is_stable ? "" : ", without the imaginary modes",
      thermal_rows(phonons.at("thermal"), "{:8g} {:18.6f} {:14.4f} {:20.4f}\n"));
}

void write_phonon_files(const Path& folder, const Document& phonons) {
  make_folder(folder);
  write_text(folder / "phonons.json", phonons.dump() + "\n");
  write_text(folder / "dispersion.tsv", dispersion_columns(phonons.at("dispersion")));
  const std::vector<double> frequencies = phonons.at("dos").at("thz");
  const std::vector<double> states = phonons.at("dos").at("states");
  std::string density = "thz\tstates_per_thz_and_atom\n";
  for (std::size_t i = 0; i < states.size(); ++i) density += fmt::format("{}\t{}\n", frequencies[i], states[i]);
  write_text(folder / "dos.tsv", density);
  write_text(folder / "thermal.tsv",
             "temperature_k\tfree_energy_ev_per_atom\tentropy_kb_per_atom\theat_capacity_kb_per_atom\n" +
                 thermal_rows(phonons.at("thermal"), "{:g}\t{:.8f}\t{:.6f}\t{:.6f}\n"));
}

}  // namespace druse
