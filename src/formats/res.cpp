// SHELX's .res, as AIRSS uses it: many structures may follow one another in a file.
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/line_reader.hpp"
#include "crystal/lattice.hpp"
#include "crystal/space_group.hpp"
#include "crystal/symmetry_finder.hpp"
#include "formats/formats.hpp"
#include "formats/sites.hpp"

namespace druse {
namespace {

/// SHELX instructions whose arguments can look like an atom's.
bool is_instruction(const std::string& keyword) {
  static const Words instructions = split(
      "abin acta afix anis basf bind bloc bond bump cgls chiv conf conn damp dang defs delu dfix disp eadp eqiv exti "
      "exyz "
      "fend flat fmap frag free fvar grid hfix htab isor l.s. laue list merg mole more move mpla ncsy omit part plan "
      "prig "
      "rem resi rigu rtab sadi same shel simu size spec stir sump swat temp titl twin unit wght wpdb xnpd zerr");
  return std::ranges::find(instructions, before(keyword, "_")) != instructions.end();
}

/// SHELX adds 10 to a parameter to hold it fixed.
double without_fixing(double parameter) { return std::abs(parameter - 10) < 5 ? parameter - 10 : parameter; }

class ResReader {
 public:
  explicit ResReader(LineReader& lines) : lines_(lines) {}

  /// Reads up to END or the next title.
  std::optional<Structure> read() {
    bool is_past_atoms = false;
    while (!lines_.at_end()) {
      lines_.skip_blank_lines();
      if (!sites_.empty() && lowercase(trimmed(lines_.peek())).starts_with("titl")) break;
      const std::string line = instruction();
      const Words words = split(line);
      if (words.empty()) continue;
      const std::string keyword = lowercase(words[0]);
      if (keyword == "end") return finish();
      is_past_atoms = is_past_atoms || keyword == "hklf";
      if (keyword == "titl" && words.size() > 9 && words[8].starts_with('(')) declared_atoms_ = parse_integer(words[7]);
      if (!is_past_atoms) obey(keyword, words, line);
    }
    return sites_.empty() && !lattice_ ? std::nullopt : std::optional(finish());
  }

 private:
  /// A line, joined with the next if it ends in "=".
  std::string instruction() {
    std::string text(trimmed(before(lines_.line(""), "!#")));
    const std::string start = lowercase(text.substr(0, 4));
    while (text.ends_with('=') && !start.starts_with("rem") && start != "titl") {
      text.back() = ' ';
      text += trimmed(lines_.line("the continued line"));
    }
    return text;
  }

  void obey(const std::string& keyword, const Words& words, std::string_view line) {
    if (keyword == "cell") {
      if (words.size() < 8) lines_.fail("CELL needs a wavelength, three lengths and three angles");
      CellParameters cell;
      for (int i = 0; i < 3; ++i) {
        cell.lengths[i] = lines_.number(words[2 + i], "a cell length");
        cell.angles[i] = lines_.number(words[5 + i], "a cell angle");
      }
      lattice_ = lattice_from(cell);
    } else if (keyword == "latt") {
      latt_ = lines_.integer(words.size() > 1 ? words[1] : "1", "LATT", -7, 7);
    } else if (keyword == "symm") {
      written_operations_.emplace_back(line.substr(4));
    } else if (keyword == "sfac") {
      for (std::size_t i = 1; i < words.size() && !parse_number(words[i]); ++i) {
        const auto element = Element::in_label(without(words[i], "$"));
        if (!element) lines_.fail("{}", Element::complaint(words[i]));
        species_.push_back(*element);
      }
    } else if (!is_instruction(keyword) && !species_.empty()) {
      read_atom(words);
    }
  }

  void read_atom(const Words& words) {
    if (words.size() < 5) lines_.fail("expected an atom: label, SFAC number, x, y, z");
    const long kind = lines_.integer(words[1], "the atom's place in SFAC", 1, std::ssize(species_));
    Vec3 position;
    for (int i = 0; i < 3; ++i) position[i] = without_fixing(lines_.number(words[2 + i], "a coordinate"));
    // ASE and pymatgen go by the label, and write SFAC in an order of their own.
    const auto labelled = Element::find(words[0]);
    const bool is_listed = labelled && std::ranges::find(species_, *labelled) != species_.end();
    sites_.push_back({std::string(words[0]), is_listed ? *labelled : species_[kind - 1], position});
    occupancies_.push_back(words.size() > 5 ? without_fixing(lines_.number(words[5], "the occupancy")) : 1);
  }

  [[nodiscard]] std::vector<Operation> operations() const {
    static constexpr std::array<std::string_view, 7> centrings = {"",
                                                                  "x+1/2,y+1/2,z+1/2",
                                                                  "x+2/3,y+1/3,z+1/3",
                                                                  "x,y+1/2,z+1/2 x+1/2,y,z+1/2",
                                                                  "x,y+1/2,z+1/2",
                                                                  "x+1/2,y,z+1/2",
                                                                  "x+1/2,y+1/2,z"};
    // SHELX's default has an inversion centre, but a file with neither LATT nor SYMM lists all its atoms.
    const long latt = latt_.value_or(written_operations_.empty() ? -1 : 1);
    std::vector<Operation> generators;
    generators.reserve(written_operations_.size() + 3);
    for (const auto& text : written_operations_) generators.push_back(parse_operation(text));
    for (const auto text : split(centrings[std::max(std::abs(latt), 1L) - 1]))
      generators.push_back(parse_operation(text));
    if (latt > 0) generators.push_back(parse_operation("-x,-y,-z"));
    return completed_group(generators);
  }

  [[nodiscard]] Structure finish() const {
    if (!lattice_) lines_.fail("the structure has no CELL line");
    if (sites_.empty()) lines_.fail("the structure has no SFAC line followed by atoms");
    try {
      check_lattice(*lattice_);
      const auto group = operations();
      if (!fits_lattice(group, *lattice_)) fail("the SYMM operations do not fit the cell");
      const FilledCell filled = fill_cell(*lattice_, sites_, group);
      for (std::size_t i = 0; i < sites_.size(); ++i) {
        // SHELX divides the occupancy by the order of the site's symmetry; AIRSS does not.
        const double full = filled.multiplicities[i] / static_cast<double>(group.size());
        if (std::abs(occupancies_[i] - 1) > 0.01 && std::abs(occupancies_[i] / full - 1) > 0.01) {
          fail("{} has occupancy {}; only ordered crystals are supported", excerpt(sites_[i].label), occupancies_[i]);
        }
      }
      if (declared_atoms_.value_or(0) > filled.structure.size()) {
        fail("TITL says {} atoms, but there are {}; the file may have been cut short", declared_atoms_.value_or(0),
             filled.structure.size());
      }
      return filled.structure;
    } catch (const Error& error) {
      lines_.fail("{}", error.what());
    }
  }

  LineReader& lines_;
  std::optional<Mat3> lattice_;
  std::optional<long> latt_;
  std::optional<long> declared_atoms_;
  std::vector<std::string> written_operations_;
  std::vector<Element> species_;
  std::vector<Site> sites_;
  std::vector<double> occupancies_;
};

}  // namespace

std::vector<Structure> read_res(std::string_view text, const Path& path) {
  const std::string name = path.string();
  LineReader lines(text, name);
  std::vector<Structure> structures;
  while (auto structure = ResReader(lines).read()) structures.push_back(std::move(*structure));
  return structures;
}

std::string write_res(const Structure& given, const Caption& caption) {
  const Structure structure = with_right_handed_axes(given);
  const CellParameters cell = cell_parameters(structure.lattice);
  const auto species = structure.composition().written_order();
  const int group = caption.symmetry_tolerance > 0 ? find_space_group(structure, caption.symmetry_tolerance) : 1;
  // AIRSS's title: name, pressure, volume, enthalpy, two spin sums, atoms, (group), times found.
  std::string text = fmt::format("TITL {} {:.4f} {:.6f} {:.8f} 0 0 {} ({}) n - 1\n", caption.name, caption.pressure_gpa,
                                 structure.volume(), caption.enthalpy.value_or(0), structure.size(),
                                 without(GroupSetting::standard(group).short_symbol, "_"));
  const auto out = std::back_inserter(text);
  fmt::format_to(out, "CELL 1.54180 {:.9f} {:.9f}\nLATT -1\nSFAC", fmt::join(cell.lengths, " "),
                 fmt::join(cell.angles, " "));
  for (const Element element : species) fmt::format_to(out, " {}", element.symbol());
  text += '\n';
  for (int atom = 0; atom < structure.size(); ++atom) {
    const Vec3 position = wrapped(structure.fractional[atom]);
    fmt::format_to(out, "{:2} {:3} {:15.12f} 1.0\n", structure.elements[atom].symbol(),
                   std::ranges::find(species, structure.elements[atom]) - species.begin() + 1,
                   fmt::join(position, " "));
  }
  return text + "END\n";
}

}  // namespace druse
