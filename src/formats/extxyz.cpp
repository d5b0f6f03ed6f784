// Extended XYZ, as libAtoms specifies it and ASE writes it.
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/line_reader.hpp"
#include "base/units.hpp"
#include "formats/formats.hpp"

namespace druse {
namespace {

constexpr std::string_view list_separators = " \t,[]{}";

/// Takes one key or value from the text: a bare word, or what is inside quotes or brackets.
std::string_view take_item(std::string_view& text) {
  std::size_t end = 0;
  char quote = 0;
  for (int depth = 0; end < text.size(); ++end) {
    const char c = text[end];
    if (c == '\\') {
      ++end;
    } else if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (c == '"' || (c == '\'' && end == 0)) {
      quote = c;
    } else if (c == '[' || c == '{' || c == ']' || c == '}') {
      depth += c == '[' || c == '{' ? 1 : -1;
    } else if (depth <= 0 && (c == ' ' || c == '\t' || c == '=')) {
      break;
    }
  }
  const auto item = text.substr(0, end);
  text = trimmed(text.substr(item.size()));
  return item;
}

/// Keys in lower case.
std::map<std::string, std::string> key_values(std::string_view line) {
  std::map<std::string, std::string> pairs;
  for (line = trimmed(line); !line.empty();) {
    const std::string key = lowercase(without(take_item(line), "\"'"));
    if (!line.starts_with('=')) continue;
    line = trimmed(line.substr(1));
    pairs[key] = without(take_item(line), "\"'");
  }
  return pairs;
}

/// The columns of an atom's line; a quoted string is one.
Words columns_of(std::string_view line) {
  if (line.find('"') == std::string_view::npos) return split(line);
  Words columns;
  for (line = trimmed(line); !line.empty(); line.remove_prefix(line.starts_with('=') ? 1 : 0))
    columns.push_back(take_item(line));
  return columns;
}

bool is_false(std::string_view flag) { return flag == "0" || lowercase(flag).starts_with('f'); }

/// A move_mask is along x, y and z, and Druse pins along the cell's axes. The two agree if no free axis has a component
/// in a pinned direction, as for a slab that is held in z.
bool pins_match_a_mask(const Structure& structure) {
  return std::ranges::all_of(structure.pinned, [&](const auto& is_pinned) {
    for (int i = 0; i < 9; ++i) {
      if (is_pinned[i / 3] && !is_pinned[i % 3] && std::abs(structure.lattice(i / 3, i % 3)) > 1e-8) return false;
    }
    return true;
  });
}

struct Layout {
  int element = -1;
  int position = -1;
  int move_mask = -1;
  long mask_width = 0;
  int width = 0;
};

Layout layout_of(std::string_view properties, const LineReader& lines) {
  const Words parts = split(properties, ":");
  if (parts.size() % 3 != 0) lines.fail("Properties must be a list of name:type:count");
  Layout layout;
  for (std::size_t i = 0; i < parts.size(); i += 3) {
    const std::string name = lowercase(parts[i]);
    const long count = lines.integer(parts[i + 2], "the width of a property", 1, 10'000);
    const bool is_number = (name == "z" || name == "numbers") && lowercase(parts[i + 1]) == "i";
    if (name == "species" || (layout.element < 0 && (is_number || name == "symbols" || name == "element")))
      layout.element = layout.width;
    if ((name == "pos" || name == "positions") && count == 3) layout.position = layout.width;
    if (name == "move_mask") {
      layout.move_mask = layout.width;
      layout.mask_width = count;
    }
    layout.width += static_cast<int>(count);
    if (layout.width > 100'000) lines.fail("there are over 100000 columns");
  }
  if (layout.element < 0 || layout.position < 0) lines.fail("Properties must hold species:S:1 (or Z:I:1) and pos:R:3");
  return layout;
}

Element element_in(std::string_view column, const LineReader& lines) {
  if (parse_integer(column))
    return Element(static_cast<int>(lines.integer(column, "an atomic number", 1, Element::heaviest)));
  const auto element = Element::in_label(without(column, "\""));
  if (!element) lines.fail("{}", Element::complaint(column));
  return *element;
}

Vec3 vector_at(const Words& words, int first, std::string_view what, const LineReader& lines) {
  if (std::ssize(words) < first + 3) lines.fail("expected three numbers for {}", what);
  return Vec3{lines.number(words[first], what), lines.number(words[first + 1], what),
              lines.number(words[first + 2], what)};
}

void read_atom(LineReader& lines, const Layout& layout, Structure& structure) {
  const Words columns = columns_of(lines.filled_line("the line of every atom"));
  if (std::ssize(columns) < layout.width) lines.fail("expected {} columns, found {}", layout.width, columns.size());
  structure.add(element_in(columns[layout.element], lines), vector_at(columns, layout.position, "a position", lines));
  if (layout.move_mask < 0) return;
  auto& pinned = structure.pinned.emplace_back();
  for (int axis = 0; axis < 3; ++axis) pinned[axis] = is_false(columns[layout.move_mask + axis % layout.mask_width]);
}

Structure read_frame(LineReader& lines) {
  const long atoms =
      lines.integer(split(lines.filled_line("the number of atoms"))[0], "the number of atoms", 1, most_atoms);
  auto header = key_values(lines.line("the line with Lattice=\"...\""));
  const LineReader at_header = lines;
  Structure structure;
  if (header.contains("lattice")) {
    const Words numbers = split(header["lattice"], list_separators);
    if (numbers.size() != 9) lines.fail("Lattice must hold nine numbers, and has {}", numbers.size());
    for (int i = 0; i < 3; ++i) structure.lattice.col(i) = vector_at(numbers, 3 * i, "Lattice", lines);
  }
  const Layout layout = layout_of(header.try_emplace("properties", "species:S:1:pos:R:3").first->second, lines);
  for (long atom = 0; atom < atoms; ++atom) read_atom(lines, layout, structure);
  for (int i = 0; i < 3 && !header.contains("lattice"); ++i) {
    if (!lowercase(trimmed(lines.peek())).starts_with("vec"))
      at_header.fail("there is no cell; add Lattice=\"ax ay az bx ...\"");
    structure.lattice.col(i) = vector_at(split(lines.line("")), 1, "a cell vector", lines);
  }
  if (std::ranges::any_of(split(header["pbc"], list_separators), is_false)) {
    at_header.fail(R"(pbc is "{}", but Druse's cells are periodic along all axes; set pbc="T T T" to accept that)",
                   excerpt(header["pbc"]));
  }
  const Mat3 inverse = structure.lattice.inverse();
  for (Vec3& position : structure.fractional) position = inverse * position;
  if (!pins_match_a_mask(structure)) {
    at_header.fail("the move_mask leaves a direction free that is not along the cell's axes; remove that column");
  }
  return structure;
}

}  // namespace

std::vector<Structure> read_extxyz(std::string_view text, const Path& path) {
  const std::string name = path.string();
  LineReader lines(text, name);
  std::vector<Structure> structures;
  while (!lines.at_end()) structures.push_back(read_frame(lines));
  return structures;
}

std::string write_extxyz(const Structure& structure, const Caption& caption) {
  const bool has_mask = !structure.pinned.empty() && pins_match_a_mask(structure);
  std::string text =
      fmt::format("{}\nLattice=\"{:.10f}\" Properties=species:S:1:pos:R:3{} name={}", structure.size(),
                  fmt::join(structure.lattice.reshaped(), " "), has_mask ? ":move_mask:L:3" : "", caption.name);
  const auto out = std::back_inserter(text);
  if (caption.enthalpy) {
    const double energy = *caption.enthalpy - caption.pressure_gpa * units::gpa * structure.volume();
    fmt::format_to(out, " energy={:.8f} enthalpy={:.8f} pressure_gpa={}", energy, *caption.enthalpy,
                   caption.pressure_gpa);
  }
  text += " pbc=\"T T T\"\n";
  for (int atom = 0; atom < structure.size(); ++atom) {
    const Vec3 position = structure.position(atom);
    fmt::format_to(out, "{:2} {:17.10f} {:17.10f} {:17.10f}", structure.elements[atom].symbol(), position.x(),
                   position.y(), position.z());
    for (int axis = 0; axis < 3 && has_mask; ++axis) text += structure.pinned[atom][axis] ? " F" : " T";
    text += '\n';
  }
  return text;
}

}  // namespace druse
