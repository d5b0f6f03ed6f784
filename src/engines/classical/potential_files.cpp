#include "engines/classical/potential_files.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>

#include "base/line_reader.hpp"
#include "base/units.hpp"

namespace druse {
namespace {

std::string_view fault_of(const TersoffEntry& e) {
  if (e.m != 1 && e.m != 3) return "m must be 1 or 3";
  if (std::min({e.gamma, e.c, e.d, e.n, e.beta, e.lambda1, e.lambda2, e.attraction, e.repulsion, e.half_width}) < 0) {
    return "only lambda3 and cos(theta0) may be negative";
  }
  return e.half_width > e.middle || e.middle > 50 ? "D must not exceed R, nor R 50 Å" : "";
}

std::string_view fault_of(const StillingerWeberEntry& e) {
  if (std::min({e.epsilon, e.sigma, e.a, e.lambda, e.gamma, e.big_a, e.big_b, e.p, e.q, e.tolerance}) < 0) {
    return "only cos(theta0) may be negative";
  }
  return e.a * e.sigma > 50 ? "the cut-off a sigma must not exceed 50 Å" : "";
}

/// Entries are three element names and then the numbers, over as many lines as they take.
template <class Entry>
TripletTable<Entry> read_triplets(const PotentialFile& file, const WantedElements& wanted, std::string_view style) {
  using Numbers = std::array<double, sizeof(Entry) / sizeof(double)>;
  constexpr std::size_t entry_size = 3 + std::tuple_size_v<Numbers>;
  LineReader lines(file.text, file.name);
  std::vector<std::string> names;
  std::map<std::array<std::string, 3>, Entry> entries;
  for (Words words; !lines.at_end() || !words.empty();) {
    for (const auto word : split(before(lines.line("the last entry is complete"), "#"))) words.push_back(word);
    if (words.size() < entry_size) continue;
    if (words.size() > entry_size || parse_number(words[0])) {
      lines.fail("a {} entry has three elements and {} numbers; this file may be for another style", style,
                 entry_size - 3);
    }
    Numbers numbers{};
    for (std::size_t i = 3; i < entry_size; ++i) numbers[i - 3] = lines.number(words[i], "a parameter");
    const auto entry = std::bit_cast<Entry>(numbers);
    if (!fault_of(entry).empty()) lines.fail("{}", fault_of(entry));
    const std::array key = {std::string(words[0]), std::string(words[1]), std::string(words[2])};
    if (!entries.emplace(key, entry).second) lines.fail("there is a second entry for {}", fmt::join(key, " "));
    for (const auto& name : key) {
      if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    }
    if (names.size() > 1000) lines.fail("there are over 1000 elements");
    words.clear();
  }
  if (entries.empty()) fail("{} holds no {} entry", file.name, style);

  const auto places = wanted.find_among(names, file.name);
  TripletTable<Entry> table{wanted.elements, {}};
  for (const int i : places) {
    for (const int j : places) {
      for (const int k : places) {
        const auto found = entries.find({names[i], names[j], names[k]});
        if (found == entries.end())
          fail("{} has no entry for {} {} {}; add it", file.name, names[i], names[j], names[k]);
        table.entries.push_back(found->second);
      }
    }
  }
  return table;
}

}  // namespace

double PotentialFile::energy_unit() const {
  const Words words = split(before(text, "\n"));
  const auto tag = std::ranges::find(words, "UNITS:");
  if (tag == words.end() || tag + 1 == words.end() || tag[1] == "metal") return 1;
  if (tag[1] != "real") fail("{} is in '{}' units; only metal and real are supported", name, excerpt(tag[1]));
  return units::kcal_per_mol;
}

std::vector<int> WantedElements::find_among(const std::vector<std::string>& names, const std::string& file_name) const {
  std::vector<int> places;
  for (const Element element : elements) {
    const auto label = labels.find(element);
    const std::string name = label == labels.end() ? std::string(element.symbol()) : label->second;
    std::vector<std::string> matches;
    if (std::ranges::find(names, name) != names.end()) {
      matches = {name};
    } else if (label == labels.end()) {
      std::ranges::copy_if(names, std::back_inserter(matches),
                           [&](const auto& other) { return Element::in_label(other) == element; });
    }
    if (matches.empty())
      fail("{} has no parameters for {}; it has {}", file_name, name, excerpt(fmt::to_string(fmt::join(names, ", "))));
    if (matches.size() > 1) {
      fail("{} has several kinds of {}: {}; choose one in an [engine] table with labels = {{ {} = \"{}\" }}", file_name,
           name, fmt::join(matches, ", "), name, matches[0]);
    }
    places.push_back(static_cast<int>(std::ranges::find(names, matches[0]) - names.begin()));
  }
  return places;
}

TripletTable<TersoffEntry> read_tersoff(const PotentialFile& file, const WantedElements& wanted) {
  auto table = read_triplets<TersoffEntry>(file, wanted, "Tersoff");
  for (TersoffEntry& entry : table.entries) {
    entry.attraction *= file.energy_unit();
    entry.repulsion *= file.energy_unit();
    if (entry.c == 0) entry.d = 1;  // unused, and zero would be divided by
    if (entry.beta == 0) entry.n = 1;
  }
  return table;
}

TripletTable<StillingerWeberEntry> read_stillinger_weber(const PotentialFile& file, const WantedElements& wanted) {
  auto table = read_triplets<StillingerWeberEntry>(file, wanted, "Stillinger-Weber");
  for (StillingerWeberEntry& entry : table.entries) entry.epsilon *= file.energy_unit();
  return table;
}

}  // namespace druse
