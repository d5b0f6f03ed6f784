#include "formats/gromacs/gro.hpp"

#include "base/line_reader.hpp"

namespace druse {
namespace {

constexpr std::size_t first_gro_number = 20;
constexpr double farthest_coordinate = 1e5;  // nm

/// The distance between the decimal points of the first atom's line gives the width of all columns.
std::size_t column_width(const LineReader& reader, std::string_view line) {
  const std::size_t first = line.find('.', first_gro_number);
  const std::size_t second = line.find('.', first + 1);
  if (first == std::string_view::npos || second == std::string_view::npos || second - first < 6 || second - first > 30)
    reader.fail("expected an atom, with its position in fixed columns from the 21st on, found '{}'", excerpt(line));
  return second - first;
}

Point point_in(const LineReader& reader, std::string_view columns, std::size_t width, std::string_view meaning) {
  if (columns.size() < 3 * width)
    reader.fail("the line ends before {}, whose numbers take {} columns each", meaning, width);
  Vec3 point;
  for (int axis = 0; axis < 3; ++axis)
    point[axis] = reader.number(trimmed(columns.substr(axis * width, width)), meaning);
  if (point.cwiseAbs().maxCoeff() > farthest_coordinate) reader.fail("{} is over {:g}", meaning, farthest_coordinate);
  return narrowed(point);
}

/// The row and the column of each number on the last line.
constexpr std::array<std::pair<int, int>, 9> box_order = {
    {{0, 0}, {1, 1}, {2, 2}, {1, 0}, {2, 0}, {0, 1}, {2, 1}, {0, 2}, {1, 2}}};

Mat3 read_box(LineReader& reader) {
  const Words words = split(reader.filled_line("the box"));
  if (words.size() != 3 && words.size() != 9)
    reader.fail("expected 3 or 9 numbers for the box; is the number of atoms on line 2 right?");
  Mat3 box = Mat3::Zero();
  for (std::size_t i = 0; i < words.size(); ++i)
    box(box_order[i].first, box_order[i].second) = reader.number(words[i], "the box");
  if (box.diagonal().minCoeff() <= 0 || box.cwiseAbs().maxCoeff() > farthest_coordinate)
    reader.fail("the box must have lengths between 0 and {:g} nm", farthest_coordinate);
  if (box(1, 0) != 0 || box(2, 0) != 0 || box(2, 1) != 0)
    reader.fail("the box's first vector must lie along x, and its second in the xy plane");
  return box;
}

}  // namespace

std::string_view GroFile::atom_name(int atom) const { return trimmed({&labels[atom][10], 5}); }

GroFile read_gro(const Path& path) {
  const std::string text = read_text(path);
  const std::string name = path.string();
  LineReader reader(text, name);
  GroFile file{.title = std::string(reader.line("the title"))};
  const long atoms = reader.integer(trimmed(reader.filled_line("the number of atoms")), "the number of atoms", 1,
                                    most_molecular_atoms);
  Configuration& read = file.configuration;
  std::size_t width = 0;
  bool has_velocities = false;
  for (long atom = 0; atom < atoms; ++atom) {
    const std::string_view line = reader.filled_line("the last atom");
    if (atom == 0) width = column_width(reader, line);
    const std::string_view numbers = line.substr(std::min(first_gro_number, line.size()));
    read.positions.push_back(point_in(reader, numbers, width, "an atom's position"));
    std::copy_n(line.begin(), sizeof(GroFile::Label), file.labels.emplace_back().begin());
    const std::string_view rest = numbers.substr(3 * width);
    const bool moves = !trimmed(rest).empty();
    read.velocities.push_back(moves ? point_in(reader, rest, width, "an atom's velocity") : Point{});
    has_velocities = has_velocities || dot(read.velocities.back(), read.velocities.back()) > 0;
  }
  if (!has_velocities) read.velocities.clear();
  file.decimals = static_cast<int>(width) - 5;
  read.box = read_box(reader);
  if (!reader.at_end()) reader.fail("more follows the box; give a file with one frame");
  return file;
}

std::string format_gro(const GroFile& model, const Configuration& configuration) {
  const int decimals = std::max(model.decimals, 3);
  std::string text = fmt::format("{}\n{:5}\n", model.title.substr(0, model.title.find(" t=")), model.labels.size());
  const auto add = [&](Point point, int shown) {
    for (int axis = 0; axis < 3; ++axis)
      fmt::format_to(std::back_inserter(text), "{:{}.{}f}", double{point[axis]}, decimals + 5, shown);
  };
  for (std::size_t atom = 0; atom < model.labels.size(); ++atom) {
    text.append(model.labels[atom].data(), sizeof(GroFile::Label));
    fmt::format_to(std::back_inserter(text), "{:5}", (atom + 1) % 100'000);
    add(configuration.positions[atom], decimals);
    if (!configuration.velocities.empty()) add(configuration.velocities[atom], decimals + 1);
    text += '\n';
  }
  for (const auto& [row, column] : std::span(box_order).first(configuration.box.isDiagonal(0) ? 3 : 9))
    text += fmt::format(" {:9.5f}", configuration.box(row, column));
  return text + '\n';
}

}  // namespace druse
