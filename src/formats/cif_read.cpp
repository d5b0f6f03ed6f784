// The symmetry of a CIF comes from its own operations, else its Hall symbol, else its Hermann-Mauguin symbol or
// number. A symbol may stand for several settings; the cell and the rest of the file then decide between them.
#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "crystal/contacts.hpp"
#include "crystal/fingerprint.hpp"
#include "crystal/lattice.hpp"
#include "crystal/symmetry_finder.hpp"
#include "formats/cif_block.hpp"
#include "formats/formats.hpp"
#include "formats/group_symbol.hpp"
#include "formats/sites.hpp"

namespace druse {
namespace {

constexpr std::size_t most_listed_operations = 20'000;

double number_in(const std::string& text, std::string_view what) {
  const auto number = cif_number(text);
  if (!number) fail("expected a number for {}, found '{}'", what, excerpt(text));
  return *number;
}

/// The closest contact, as a fraction of the bond between its two elements.
double tightest_bond(const Structure& structure) {
  const auto elements = structure.composition().elements();
  const Eigen::MatrixXd closest = closest_by_elements(structure, 5);
  double tightest = 1;
  for (int a = 0; a < std::ssize(elements); ++a) {
    for (int b = 0; b <= a; ++b) {
      tightest = std::min(tightest, closest(a, b) / (elements[a].covalent_radius() + elements[b].covalent_radius()));
    }
  }
  return tightest;
}

/// HO1 may be holmium or the hydrogen of an oxygen. The formula decides, if there is one.
std::optional<Element> element_of(std::string_view label, const std::optional<Composition>& formula) {
  const auto element = Element::in_label(label);
  const auto by_first_letter = Element::find(label.substr(0, 1));
  if (!element || !by_first_letter || label.size() < 2 || std::isupper(static_cast<unsigned char>(label[1])) == 0)
    return element;
  const bool is_unlikely = formula ? !formula->counts.contains(*element) && formula->counts.contains(*by_first_letter)
                                   : label.starts_with("HO") || element->number() > 95;
  return is_unlikely ? by_first_letter : element;
}

class CifCrystal {
 public:
  explicit CifCrystal(const CifBlock& block) : block_(block) {
    read_cell();
    read_sites();
  }

  [[nodiscard]] Structure structure() const {
    Structure filled = fill();
    if (const Contact closest = closest_contact(filled, 0.4);
        closest.first >= 0 && filled.size() > std::ssize(sites_)) {
      fail("the symmetry puts {} and {} only {:.2f} Å apart; check the space group's setting and the occupancies",
           filled.elements[closest.first].symbol(), filled.elements[closest.second].symbol(), closest.distance);
    }
    check_formula(filled);
    return filled;
  }

 private:
  struct Reading {
    std::string setting;
    FilledCell cell;
  };

  void read_cell() {
    CellParameters cell;
    for (int i = 0; i < 3; ++i) {
      const std::string length = std::string("_cell_length_") + "abc"[i];
      const std::string angle = std::string("_cell_angle_") + std::array{"alpha", "beta", "gamma"}[i];
      if (block_.value({length.c_str()}).empty()) fail("{} is missing", length);
      cell.lengths[i] = number_in(block_.value({length.c_str()}), length);
      cell.angles[i] = block_.value({angle.c_str()}).empty() ? 90 : number_in(block_.value({angle.c_str()}), angle);
      if (cell.lengths[i] <= 0) fail("{} must be positive", length);
      if (cell.angles[i] <= 0 || cell.angles[i] >= 180) fail("{} must be between 0 and 180", angle);
    }
    lattice_ = lattice_from(cell);
    check_lattice(lattice_);
  }

  void read_sites() {
    const bool is_fractional = !block_.column({"_atom_site_fract_x"}).empty();
    const std::string stem = is_fractional ? "_atom_site_fract_" : "_atom_site_cartn_";
    const auto formula = declared_formula();
    const std::size_t rows = block_.column({(stem + "x").c_str()}).size();
    const auto cell = [&](const std::string& tag, std::size_t row) {
      const auto& column = block_.column({tag.c_str()});
      if (!column.empty() && column.size() != rows) fail("{} has {} values for {} atoms", tag, column.size(), rows);
      return column.empty() ? std::string() : column[row];
    };
    for (std::size_t row = 0; row < rows; ++row) {
      const std::string type = cell("_atom_site_type_symbol", row);
      const std::string label = cell("_atom_site_label", row).empty() ? type : cell("_atom_site_label", row);
      const std::string written_occupancy = cell("_atom_site_occupancy", row);
      const double occupancy = written_occupancy.empty() ? 1 : number_in(written_occupancy, "an occupancy");
      if (occupancy == 0 || lowercase(cell("_atom_site_calc_flag", row)) == "dum") continue;
      if (std::abs(occupancy - 1) > 0.0101) {
        fail("{} has occupancy {}; only ordered crystals are supported, so make an ordered cell first", excerpt(label),
             occupancy);
      }
      const auto element = element_of(type.empty() ? label : type, formula);
      if (!element) fail("{}", Element::complaint(type.empty() ? label : type));
      Vec3 position;
      for (int i = 0; i < 3; ++i)
        position[i] = number_in(cell(stem + "xyz"[i], row), fmt::format("{}{} of {}", stem, "xyz"[i], excerpt(label)));
      if (!is_fractional) position = lattice_.inverse() * position;
      if (!(position.cwiseAbs().maxCoeff() < 1e6)) fail("{} is over a million cells away", excerpt(label));
      sites_.push_back({label, *element, position});
      const auto multiplicity = parse_integer(cell("_atom_site_symmetry_multiplicity", row) +
                                              cell("_atom_site_site_symmetry_multiplicity", row));
      if (multiplicity) declared_multiplicities_.push_back(static_cast<int>(*multiplicity));
    }
    if (sites_.empty()) fail("there are no atoms");
  }

  [[nodiscard]] Structure filled_by(const std::vector<Operation>& operations, std::string_view source) const {
    if (!fits_lattice(operations, lattice_)) fail("the cell's lengths and angles do not fit {}", source);
    return fill_cell(lattice_, sites_, operations).structure;
  }

  [[nodiscard]] std::vector<Operation> listed_operations() const {
    const auto& written = block_.column({"_space_group_symop_operation_xyz", "_symmetry_equiv_pos_as_xyz"});
    if (written.size() > most_listed_operations) fail("there are over {} symmetry operations", most_listed_operations);
    std::vector<Operation> operations;
    operations.reserve(written.size());
    for (const auto& text : written) operations.push_back(parse_operation(text));
    // A magnetic CIF adds +1 or -1 for the moments, which do not matter here.
    for (const auto* tag : {"_space_group_symop_magn_operation_xyz", "_space_group_symop_magn_centering_xyz"}) {
      for (const auto& text : block_.column({tag}))
        operations.push_back(parse_operation(text.substr(0, text.rfind(','))));
    }
    return completed_group(operations);
  }

  [[nodiscard]] Structure fill() const {
    const auto listed = listed_operations();
    if (listed.size() > 1) return filled_by(listed, "the symmetry operations");
    const std::string hall = block_.value({"_space_group_name_hall", "_symmetry_space_group_name_hall"});
    std::string symbol = block_.value({"_space_group_name_h-m_alt", "_symmetry_space_group_name_h-m",
                                       "_space_group_name_h-m_full", "_space_group_name_h-m_ref"});
    const std::string number = block_.value({"_space_group_it_number", "_symmetry_int_tables_number"});
    if (symbol.empty() || (!number.empty() && lowercase(symbol) == "unknown")) symbol = number;
    if (symbol.empty() && hall.empty()) return filled_by(listed, "P1");

    auto settings = settings_named(symbol);
    // A list that holds only x,y,z beside a higher symbol: the atoms may be all there, about any origin.
    if (!block_.column({"_space_group_symop_operation_xyz", "_symmetry_equiv_pos_as_xyz"}).empty() &&
        !settings.empty()) {
      Structure as_listed = filled_by(listed, "P1");
      const auto size = settings[0].operations.size();
      if (size == 1) return as_listed;
      const FoundSymmetry found(as_listed, usual_symmetry_tolerance);
      if (found.space_group() == settings[0].number && found.operations().size() >= size) {
        return as_listed;
      }
    }
    if (!hall.empty())
      return filled_by(operations_of_hall_symbol(hall), fmt::format("the Hall symbol '{}'", excerpt(hall)));
    if (settings.empty())
      fail("unknown space group '{}'; correct the symbol, or list the symmetry operations", excerpt(symbol));
    std::erase_if(settings, [&](const NamedSetting& setting) { return !fits_lattice(setting.operations, lattice_); });
    if (settings.empty()) fail("the cell's lengths and angles do not fit the space group '{}'", excerpt(symbol));
    return settings[0].choice == '1' && settings.size() > 1 ? choose_origin(settings)
                                                            : filled_by(settings[0].operations, symbol);
  }

  [[nodiscard]] std::optional<Composition> declared_formula() const {
    try {
      return Composition::parse(block_.value({"_chemical_formula_sum"}));
    } catch (const Error&) {
      return std::nullopt;  // absent, or with fractions: no evidence
    }
  }

  /// Atoms that are missing show in the proportions. Hydrogen is often not located, and a formula with other elements
  /// was left behind by someone who edited the sites, so neither counts.
  void check_formula(const Structure& structure) const {
    Composition declared = declared_formula().value_or(Composition());
    Composition found = structure.composition();
    declared.counts.erase(Element(1));
    found.counts.erase(Element(1));
    if (!std::ranges::includes(declared.elements(), found.elements()) || declared.with_units(1) == found.with_units(1))
      return;
    fail(
        "the sites give {}, but _chemical_formula_sum is '{}'; the file may be cut short or lack its symmetry, and if "
        "not, "
        "remove that line",
        structure.composition().formula(), excerpt(block_.value({"_chemical_formula_sum"})));
  }

  [[nodiscard]] Structure choose_origin(const std::vector<NamedSetting>& settings) const {
    const std::string code = block_.value({"_space_group_it_coordinate_system_code", "_symmetry_space_group_setting"});
    std::vector<Reading> readings;
    std::string obstacle;
    for (const NamedSetting& setting : settings) {
      if (code.starts_with(setting.choice)) return filled_by(setting.operations, setting.name);
      try {
        readings.push_back({setting.name, fill_cell(lattice_, sites_, setting.operations)});
      } catch (const Error& error) {
        obstacle = error.what();
      }
    }
    if (readings.empty()) fail("{}", obstacle);
    const auto prefer = [&](const auto& agrees) {
      if (std::ranges::any_of(readings, agrees))
        std::erase_if(readings, [&](const Reading& reading) { return !agrees(reading); });
    };
    prefer([&](const Reading& reading) { return reading.cell.multiplicities == declared_multiplicities_; });
    if (const auto formula = declared_formula()) {
      const auto units = parse_integer(block_.value({"_cell_formula_units_z"}));
      prefer([&](const Reading& reading) {
        return reading.cell.structure.composition().with_units(1) == formula->with_units(1);
      });
      prefer([&](const Reading& reading) {
        return units && reading.cell.structure.size() == static_cast<double>(*units) * formula->atoms();
      });
    }
    double loosest = 0;
    for (const Reading& reading : readings) loosest = std::max(loosest, tightest_bond(reading.cell.structure));
    prefer([&](const Reading& reading) { return tightest_bond(reading.cell.structure) > 0.9 * loosest; });

    const Structure& first = readings.front().cell.structure;
    const Structure& last = readings.back().cell.structure;
    if (first.size() != last.size() || distance(Fingerprint::of(first), Fingerprint::of(last)) > 1e-6) {
      fail(
          "the space group has two origins, which give {} and {} here, and the file does not say which it uses; "
          "write the symbol as '{}' or '{}'",
          first.composition().formula(), last.composition().formula(), readings.front().setting,
          readings.back().setting);
    }
    return first;
  }

  const CifBlock& block_;
  Mat3 lattice_;
  std::vector<Site> sites_;
  std::vector<int> declared_multiplicities_;
};

}  // namespace

std::vector<Structure> read_cif(std::string_view text, const Path& path) {
  const auto blocks = parse_cif(text, path.string());
  std::vector<Structure> structures;
  for (const CifBlock& block : blocks) {
    if (block.column({"_atom_site_fract_x", "_atom_site_cartn_x"}).empty()) continue;
    try {
      structures.push_back(CifCrystal(block).structure());
    } catch (const Error& error) {
      fail("{}, data_{}: {}", path.string(), excerpt(block.name), error.what());
    }
  }
  if (structures.empty()) fail("{} holds no atoms: there is no _atom_site_fract_x", path.string());
  return structures;
}

}  // namespace druse
