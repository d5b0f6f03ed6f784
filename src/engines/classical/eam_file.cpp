// DYNAMO's three layouts of embedded-atom tables, as LAMMPS's pair styles eam, eam/alloy and eam/fs read them.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/line_reader.hpp"
#include "engines/classical/potential_files.hpp"

namespace druse {
namespace {

using Values = EamTables::Values;

struct EamGrid {
  int densities;
  double density_step;
  int distances;
  double distance_step;
  double cutoff;
};

Words next_words(LineReader& lines, std::string_view expected) {
  Words words;
  while (words.empty()) words = split(before(lines.line(expected), "#"));
  return words;
}

EamGrid read_grid(LineReader& lines) {
  const Words words = next_words(lines, "the sizes of the tables");
  if (words.size() < 5) lines.fail("expected Nrho, drho, Nr, dr and the cut-off");
  const EamGrid grid{static_cast<int>(lines.integer(words[0], "Nrho", 6, 10'000'000)), lines.number(words[1], "drho"),
                     static_cast<int>(lines.integer(words[2], "Nr", 6, 10'000'000)), lines.number(words[3], "dr"),
                     lines.number(words[4], "the cut-off")};
  if (std::min({grid.density_step, grid.distance_step, grid.cutoff}) < 1e-12 || grid.cutoff > 50) {
    lines.fail("drho, dr and the cut-off must be positive, and the cut-off at most 50 Å");
  }
  return grid;
}

/// A table starts on a new line. As in LAMMPS, what is left of its last line is ignored.
Values read_table(LineReader& lines, int count, double unit = 1) {
  Values values;
  while (std::ssize(values) < count) {
    for (const auto word : next_words(lines, "the end of its tables")) {
      if (std::ssize(values) == count) break;
      // Some published tables are singular at r = 0, which no pair reaches.
      const std::string_view letters = word.substr(word.starts_with('-') ? 1 : 0, 3);
      const bool is_singular = values.empty() && (lowercase(letters) == "inf" || lowercase(letters) == "nan");
      values.push_back(is_singular ? 0 : unit * lines.number(word, "a table's value"));
    }
  }
  return values;
}

double words_left(LineReader rest) {
  double words = 0;
  while (!rest.at_end()) {
    char previous = ' ';
    for (const char c : before(rest.line(""), "#")) {
      words += c > ' ' && previous <= ' ' ? 1 : 0;
      previous = c;
    }
  }
  return words;
}

/// A funcfl file has its five sizes on line 3, where the others have a comment.
bool is_single_element(const PotentialFile& file) {
  LineReader lines(file.text, file.name);
  for (int i = 0; i < 3; ++i) lines.line("its header");
  const Words fourth = split(lines.filled_line("its header"));
  return fourth.size() < 2 || parse_number(fourth[1]);
}

/// Finnis-Sinclair files hold a density for each pair of elements, and so are longer.
bool has_density_for_each_pair(LineReader rest, const EamGrid& grid, std::size_t elements) {
  const auto n = static_cast<double>(elements);
  return words_left(rest) >= n * grid.densities + (n * n + n * (n + 1) / 2) * grid.distances;
}

EamTables read_alloy(const PotentialFile& file, const WantedElements& wanted) {
  LineReader lines(file.text, file.name);
  for (int i = 0; i < 3; ++i) lines.line("its header");
  const Words header = next_words(lines, "the list of elements");
  const auto count = static_cast<std::size_t>(lines.integer(header[0], "the number of elements", 1, 200));
  if (header.size() != count + 1) lines.fail("expected {} element names, found {}", count, header.size() - 1);
  const auto places = wanted.find_among({header.begin() + 1, header.end()}, file.name);
  const EamGrid grid = read_grid(lines);
  const bool is_per_pair = file.name.ends_with(".fs") || has_density_for_each_pair(lines, grid, count);

  std::vector<Values> embedding;
  std::vector<std::vector<Values>> density_from(count);  // [source][receiver]
  for (auto& densities : density_from) {
    next_words(lines, "an element's number and mass");
    embedding.push_back(read_table(lines, grid.densities, file.energy_unit()));
    for (std::size_t i = 0; i < (is_per_pair ? count : 1); ++i) densities.push_back(read_table(lines, grid.distances));
  }
  std::vector<Values> pairs(count * (count + 1) / 2);
  for (Values& pair : pairs) pair = read_table(lines, grid.distances, file.energy_unit());
  if (words_left(lines) >= grid.distances)
    lines.fail("more tables follow than eam/alloy or eam/fs has; this file is for another style");

  EamTables tables{wanted.elements, grid.density_step, grid.distance_step, grid.cutoff};
  tables.largest_density = (grid.densities - 1) * grid.density_step;
  for (const int a : places) {
    tables.embedding.push_back(embedding[a]);
    for (const int b : places) {
      tables.density.push_back(density_from[b][is_per_pair ? a : 0]);
      tables.r_times_pair.push_back(pairs[std::max(a, b) * (std::max(a, b) + 1) / 2 + std::min(a, b)]);
    }
  }
  return tables;
}

struct SingleElement {
  std::string symbol;
  EamGrid grid;
  Values embedding, charge, density;
};

SingleElement read_single_element(const PotentialFile& file) {
  LineReader lines(file.text, file.name);
  lines.line("its header");
  SingleElement single;
  single.symbol = Element(static_cast<int>(lines.integer(next_words(lines, "the element")[0], "the atomic number", 1,
                                                         Element::heaviest)))
                      .symbol();
  single.grid = read_grid(lines);
  single.embedding = read_table(lines, single.grid.densities, file.energy_unit());
  single.charge = read_table(lines, single.grid.distances, std::sqrt(file.energy_unit()));
  single.density = read_table(lines, single.grid.distances);
  return single;
}

/// By the cubic through the four nearest points; level past the end.
Values resampled(const Values& f, double step, double new_step, long count) {
  Values values;
  for (long i = 0; i < count; ++i) {
    const double position = static_cast<double>(i) * new_step / step;
    const auto k = static_cast<std::size_t>(std::clamp(position, 1.0, static_cast<double>(f.size() - 3)));
    const double t = std::min(position - static_cast<double>(k), 2.0);
    values.push_back(t * (t - 1) * ((t + 1) * f[k + 2] - (t - 2) * f[k - 1]) / 6 +
                     (t + 1) * (t - 2) * ((t - 1) * f[k] - t * f[k + 1]) / 2);
  }
  return values;
}

/// Single elements mix through their effective charges, r phi_ab = Z_a Z_b, on the coarsest of their grids.
EamTables mix_single_elements(const std::vector<PotentialFile>& files, const WantedElements& wanted) {
  constexpr double hartree_bohr = 27.2 * 0.529;  // rounded as in DYNAMO, with which the potentials were fitted
  std::vector<SingleElement> all;
  std::vector<std::string> symbols;
  std::vector<std::string> file_names;
  for (const PotentialFile& file : files) {
    symbols.push_back(all.emplace_back(read_single_element(file)).symbol);
    file_names.push_back(file.name);
    if (std::ranges::count(symbols, symbols.back()) > 1)
      fail("{} is a second potential for {}", file.name, symbols.back());
  }
  const auto places = wanted.find_among(symbols, fmt::to_string(fmt::join(file_names, " with ")));
  EamTables tables{wanted.elements};
  double largest_distance = 0;
  for (const int a : places) {
    const EamGrid& grid = all[a].grid;
    tables.density_step = std::max(tables.density_step, grid.density_step);
    tables.distance_step = std::max(tables.distance_step, grid.distance_step);
    tables.cutoff = std::max(tables.cutoff, grid.cutoff);
    tables.largest_density = std::max(tables.largest_density, (grid.densities - 1) * grid.density_step);
    largest_distance = std::max(largest_distance, (grid.distances - 1) * grid.distance_step);
  }
  const auto on_distances = [&](const Values& f, int element) {
    return resampled(f, all[element].grid.distance_step, tables.distance_step,
                     std::lround(largest_distance / tables.distance_step));
  };
  for (const int a : places) {
    tables.embedding.push_back(resampled(all[a].embedding, all[a].grid.density_step, tables.density_step,
                                         std::lround(tables.largest_density / tables.density_step)));
    for (const int b : places) {
      tables.density.push_back(on_distances(all[b].density, b));
      Values& pair = tables.r_times_pair.emplace_back(on_distances(all[a].charge, a));
      std::ranges::transform(pair, on_distances(all[b].charge, b), pair.begin(),
                             [](double za, double zb) { return hartree_bohr * za * zb; });
    }
  }
  return tables;
}

}  // namespace

EamTables read_eam(const std::vector<PotentialFile>& files, const WantedElements& wanted) {
  const auto alloy = std::ranges::find_if_not(files, is_single_element);
  if (alloy == files.end()) return mix_single_elements(files, wanted);
  if (files.size() > 1) fail("{} is a potential for alloys, and cannot be mixed with other files", alloy->name);
  return read_alloy(*alloy, wanted);
}

}  // namespace druse
