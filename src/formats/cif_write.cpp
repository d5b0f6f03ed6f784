#include <fmt/ranges.h>

#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "crystal/lattice.hpp"
#include "crystal/space_group.hpp"
#include "crystal/symmetry_finder.hpp"
#include "formats/formats.hpp"
#include "formats/group_symbol.hpp"
#include "formats/sites.hpp"

namespace druse {

std::string write_cif(const Structure& given, const Caption& caption) {
  const StandardCell standard = conventional_cell(given, caption.symmetry_tolerance);
  const auto& [setting, structure, multiple] = standard;
  const Symmetry symmetry(structure, setting.operations(), 1e-4);
  const Composition composition = structure.composition();
  const CellParameters cell = cell_parameters(structure.lattice);

  std::string text = fmt::format("data_{}\n", caption.name);
  const auto out = std::back_inserter(text);
  const auto item = [&](std::string_view tag, const std::string& value) {
    fmt::format_to(out, "{:32} {}\n", tag, value);
  };
  if (caption.enthalpy)
    fmt::format_to(out, "# Enthalpy {:.6f} eV/atom at {} GPa\n", *caption.enthalpy / given.size(),
                   caption.pressure_gpa);
  std::vector<std::string> parts;
  for (const Element element : composition.written_order()) {
    const int count = composition.counts.at(element) / composition.formula_units();
    parts.push_back(fmt::format("{}{}", element.symbol(), count > 1 ? std::to_string(count) : ""));
  }
  item("_chemical_formula_sum", fmt::format("'{}'", fmt::join(parts, " ")));
  item("_cell_formula_units_Z", std::to_string(composition.formula_units()));
  for (int i = 0; i < 3; ++i) item(fmt::format("_cell_length_{}", "abc"[i]), fmt::format("{:.9f}", cell.lengths[i]));
  for (int i = 0; i < 3; ++i)
    item(fmt::format("_cell_angle_{}", std::array{"alpha", "beta", "gamma"}[i]), fmt::format("{:.9f}", cell.angles[i]));
  item("_cell_volume", fmt::format("{:.6f}", structure.volume()));
  item("_space_group_IT_number", std::to_string(setting.number));
  item("_space_group_name_H-M_alt", fmt::format("'{}'", symbol_of_hall_symbol(setting.hall_symbol)));
  item("_space_group_name_Hall", fmt::format("'{}'", setting.hall_symbol));

  text += "loop_\n_space_group_symop_operation_xyz\n";
  for (const Operation& operation : symmetry.operations()) fmt::format_to(out, "'{}'\n", format_operation(operation));
  text += "loop_\n";
  for (const auto* tag :
       {"label", "type_symbol", "symmetry_multiplicity", "fract_x", "fract_y", "fract_z", "occupancy"}) {
    fmt::format_to(out, "_atom_site_{}\n", tag);
  }
  std::map<Element, int> serial;
  for (const auto& orbit : symmetry.orbits()) {
    const Element element = structure.elements[orbit.representative];
    const Vec3 position = wrapped(structure.fractional[orbit.representative] + Vec3::Constant(1e-12));
    fmt::format_to(out, "{:6} {:2} {:3} {:.10f} 1\n", fmt::format("{}{}", element.symbol(), ++serial[element]),
                   element.symbol(), orbit.size, fmt::join(position, " "));
  }
  return text + "\n";
}

}  // namespace druse
