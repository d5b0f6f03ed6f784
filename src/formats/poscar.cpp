// VASP's POSCAR and CONTCAR, several of them joined as USPEX writes them, and XDATCAR.
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/line_reader.hpp"
#include "formats/formats.hpp"

namespace druse {
namespace {

constexpr std::string_view separators = " \t,";

Words words_of(std::string_view line) { return split(before(line, "!#"), separators); }

/// The values of a line as Fortran's list-directed input takes them, where 3*0.5 is 0.5 three times.
Words values_of(std::string_view line) {
  Words values;
  for (const auto word : words_of(line)) {
    const auto count = before(word, "*");
    const auto times = count.size() + 1 < word.size() ? parse_integer(count) : std::nullopt;
    if (times && *times > 0 && *times <= 3) {
      values.insert(values.end(), *times, word.substr(count.size() + 1));
    } else {
      values.push_back(word);
    }
  }
  return values;
}

int leading_numbers(std::string_view line) {
  const Words values = values_of(line);
  return static_cast<int>(std::ranges::find_if_not(values, [](auto word) { return parse_fraction(word).has_value(); }) -
                          values.begin());
}

char first_letter(std::string_view line) { return trimmed(line).empty() ? ' ' : lowercase(trimmed(line))[0]; }

class PoscarReader {
 public:
  PoscarReader(std::string_view text, const Path& path) : path_(path), name_(path.string()), lines_(text, name_) {}

  std::vector<Structure> read() {
    std::vector<Structure> structures;
    do {
      if (structures.empty() || !frame_follows()) read_header();
      structures.push_back(read_atoms());
    } while (frame_follows() || header_follows());
    return structures;
  }

 private:
  [[nodiscard]] bool frame_follows() const {
    return !lines_.at_end() &&
           lowercase(LineReader(lines_).filled_line("")).find("configuration=") != std::string::npos;
  }

  /// Tells a further structure from the velocities and other data that may end a CONTCAR.
  [[nodiscard]] bool header_follows() const {
    LineReader ahead = lines_;
    if (ahead.at_end()) return false;
    const auto first = ahead.filled_line("");
    if (ahead.at_end() || lowercase(trimmed(first)).starts_with("lattice velocities")) return false;
    return leading_numbers(ahead.peek()) == 1 || (leading_numbers(first) == 1 && leading_numbers(ahead.peek()) == 3);
  }

  [[nodiscard]] Vec3 vector_in(const Words& values, std::string_view what) const {
    if (values.size() < 3) lines_.fail("expected three numbers for {}", what);
    return Vec3{lines_.number(values[0], what), lines_.number(values[1], what), lines_.number(values[2], what)};
  }

  /// The title may be blank, or have blank lines before it.
  void read_title() {
    const bool starts_blank = trimmed(lines_.peek()).empty();
    lines_.skip_blank_lines();
    LineReader ahead = lines_;
    ahead.line("the title");
    const bool is_scale =
        starts_blank && leading_numbers(lines_.peek()) > 0 && leading_numbers(ahead.filled_line("the cell")) >= 3;
    title_ = is_scale ? "" : lines_.line("the title");
  }

  void read_header() {
    read_title();
    const auto scale_line = lines_.filled_line("the scale factor");
    const Words scale = values_of(scale_line);
    if (scale.empty()) lines_.fail("expected the scale factor");
    const bool is_per_axis = leading_numbers(scale_line) >= 3;
    scale_ = is_per_axis ? vector_in(scale, "the scale factors")
                         : Vec3::Constant(lines_.number(scale[0], "the scale factor"));
    if (is_per_axis ? scale_.minCoeff() <= 0 : scale_.x() == 0) lines_.fail("a scale factor is zero or negative");
    for (int i = 0; i < 3; ++i)
      lattice_.col(i) = vector_in(values_of(lines_.filled_line("the cell vectors")), "a cell vector");
    if (scale_.x() < 0)
      scale_.setConstant(std::cbrt(-scale_.x() / std::abs(lattice_.determinant())));  // minus the volume
    lattice_ = scale_.asDiagonal() * lattice_;
    read_species();
  }

  /// VASP wraps both the names and the counts after 20 species.
  void read_species() {
    species_.clear();
    counts_.clear();
    Words words = words_of(lines_.filled_line("the numbers of atoms"));
    for (; words.empty() || !parse_number(words[0]); words = words_of(lines_.filled_line("the numbers of atoms"))) {
      for (const auto word : words) {
        const auto element = Element::in_label(word);
        if (!element) lines_.fail("{}", Element::complaint(word));
        species_.push_back(*element);
      }
    }
    long total = 0;
    while (true) {
      for (std::size_t i = 0; i < words.size() && (i == 0 || parse_number(words[i])); ++i) {
        total += counts_.emplace_back(lines_.integer(words[i], "a number of atoms", 0, most_atoms));
      }
      if (counts_.size() >= species_.size() || leading_numbers(lines_.peek()) == 0) break;
      words = words_of(lines_.line("the numbers of atoms"));
    }
    if (total < 1 || total > most_atoms) lines_.fail("there are {} atoms; the limits are 1 and {}", total, most_atoms);
    if (!species_.empty() && species_.size() != counts_.size()) {
      lines_.fail("there are {} element names but {} numbers of atoms", species_.size(), counts_.size());
    }
  }

  /// The line that says Direct or Cartesian. VASP takes anything else, a blank too, for Direct.
  char read_mode() {
    const bool starts_blank = trimmed(lines_.peek()).empty();
    lines_.skip_blank_lines();
    if (leading_numbers(lines_.peek()) < 3) return first_letter(lines_.line("the coordinates"));
    if (starts_blank) return 'd';
    lines_.line("");
    lines_.fail("expected 'Direct' or 'Cartesian' before the coordinates");
  }

  [[nodiscard]] bool is_pinned(std::string_view flag) const {
    const char letter = first_letter(flag.substr(flag.starts_with('.') ? 1 : 0));
    if (letter != 't' && letter != 'f')
      lines_.fail("expected T or F for selective dynamics, found '{}'", excerpt(flag));
    return letter == 'f';
  }

  Structure read_atoms() {
    char mode = read_mode();
    const bool is_selective = mode == 's';
    if (is_selective) mode = read_mode();
    const Mat3 to_fractional =
        mode == 'c' || mode == 'k' ? Mat3(lattice_.inverse() * scale_.asDiagonal()) : Mat3::Identity();
    Structure structure;
    structure.lattice = lattice_;
    std::vector<Element> named_after_coordinates;
    for (const long count : counts_) {
      for (long i = 0; i < count; ++i) {
        const auto line = lines_.filled_line("the position of every atom");
        const Words values = values_of(line);
        structure.fractional.emplace_back(to_fractional * vector_in(values, "an atom's position"));
        if (is_selective) {
          const bool has_flags = values.size() >= 6;
          structure.pinned.push_back({has_flags && is_pinned(values[3]), has_flags && is_pinned(values[4]),
                                      has_flags && is_pinned(values[5])});
        }
        if (i > 0 || !species_.empty()) continue;
        const Words all = split(line, " \t,!#");
        const auto element = all.size() == 4 || all.size() > 6 ? Element::in_label(all.back()) : std::nullopt;
        if (element) named_after_coordinates.push_back(*element);
      }
    }
    if (leading_numbers(lines_.peek()) >= 3 && !header_follows()) {
      lines_.line("");
      lines_.fail("there are more positions than the numbers of atoms say");
    }
    if (species_.empty()) species_ = species_of_old_format(named_after_coordinates);
    for (std::size_t i = 0; i < counts_.size(); ++i)
      structure.elements.insert(structure.elements.end(), counts_[i], species_[i]);
    return structure;
  }

  /// VASP 4 files do not name their elements.
  [[nodiscard]] std::vector<Element> species_of_old_format(const std::vector<Element>& after_coordinates) const {
    for (const auto& species : {species_in_potcar(), after_coordinates, species_in_title()}) {
      if (species.size() == counts_.size()) return species;
    }
    fail("{} does not name its {} elements; add a line of symbols above the numbers of atoms", name_, counts_.size());
  }

  /// "Na Cl", "Na1 Cl1", "NaCl" or "bulk TiO2". A formula with numbers must be in the proportions of the counts.
  [[nodiscard]] std::vector<Element> species_in_title() const {
    std::vector<Element> species;
    std::vector<long> numbers;
    for (const auto word : split(title_, " \t,-:()")) {
      std::vector<Element> in_word;
      for (auto rest = before(word, "_/"); !rest.empty();) {
        const auto part = rest.substr(0, rest.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", 1));
        const auto element = Element::find(before(part, "0123456789"));
        if (!element || std::isupper(static_cast<unsigned char>(part[0])) == 0) {
          in_word.clear();
          break;
        }
        in_word.push_back(*element);
        numbers.push_back(parse_integer(part.substr(element->symbol().size())).value_or(1));
        rest.remove_prefix(part.size());
      }
      species.insert(species.end(), in_word.begin(), in_word.end());
      numbers.resize(species.size());
    }
    if (numbers.size() != counts_.size() || std::ranges::max(numbers) == 1) return species;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (static_cast<double>(numbers[i]) * counts_[0] != static_cast<double>(numbers[0]) * counts_[i]) return {};
    }
    return species;
  }

  [[nodiscard]] std::vector<Element> species_in_potcar() const {
    std::vector<Element> species;
    const Path potcar = path_.parent_path() / "POTCAR";
    if (!std::filesystem::is_regular_file(potcar)) return species;
    const std::string text = read_text(potcar);
    for (const auto line : split(text, "\n")) {
      const Words words = split(line, " =");  // TITEL  = PAW_PBE Na_pv 19Sep2006
      const auto element = words.size() > 2 && words[0] == "TITEL" ? Element::in_label(words[2]) : std::nullopt;
      if (element) species.push_back(*element);
    }
    return species;
  }

  Path path_;
  std::string name_;
  LineReader lines_;
  std::string_view title_;
  Vec3 scale_;
  Mat3 lattice_;
  std::vector<Element> species_;
  std::vector<long> counts_;
};

}  // namespace

std::vector<Structure> read_poscar(std::string_view text, const Path& path) { return PoscarReader(text, path).read(); }

std::string write_poscar(const Structure& structure, const Caption& caption) {
  // Atoms are grouped by element, in the order in which the elements first appear.
  std::vector<Element> species;
  for (const Element element : structure.elements) {
    if (std::ranges::find(species, element) == species.end()) species.push_back(element);
  }
  std::string text = caption.name + "\n1.0\n";
  const auto out = std::back_inserter(text);
  for (const auto& vector : structure.lattice.colwise()) fmt::format_to(out, "{:20.12f}\n", fmt::join(vector, " "));
  for (const Element element : species) fmt::format_to(out, " {:>4}", element.symbol());
  text += '\n';
  for (const Element element : species) fmt::format_to(out, " {:4}", std::ranges::count(structure.elements, element));
  text += structure.pinned.empty() ? "\nDirect\n" : "\nSelective dynamics\nDirect\n";
  for (const Element element : species) {
    for (int atom = 0; atom < structure.size(); ++atom) {
      if (structure.elements[atom] != element) continue;
      fmt::format_to(out, "{:16.12f}", fmt::join(structure.fractional[atom], " "));
      for (int axis = 0; axis < 3 && !structure.pinned.empty(); ++axis)
        text += structure.pinned[atom][axis] ? " F" : " T";
      text += '\n';
    }
  }
  return text;
}

}  // namespace druse
