#include "engines/molecular/gromacs/parameter_tables.hpp"

#include <cmath>

namespace druse::molecular {
namespace {

constexpr int repeated_dihedral = 9;

std::string key_of(Family family, int function, Words names) {
  if (Words(names.rbegin(), names.rend()) < names) std::ranges::reverse(names);
  if (family == Family::dihedral && function == repeated_dihedral) function = 1;
  return fmt::format("{} {} {}", static_cast<int>(family), function, fmt::join(names, " "));
}

/// "CT" is that type in any residue, as is "CT-*"; "CT-ALA" is that type in alanine.
bool fits_map(std::string_view pattern, std::string_view type, std::string_view residue) {
  if (!pattern.starts_with(type)) return false;
  const std::string_view rest = pattern.substr(type.size());
  return rest.empty() || rest == "-*" || (rest.starts_with('-') && rest.substr(1) == residue);
}

}  // namespace

void ParameterTables::read_defaults(const TopologyLine& line) {
  if (rule_ != 0) line.place.fail("[ defaults ] comes twice; include only one force field");
  if (line.integer(0, "nbfunc", 1, 2) == 2) line.place.fail("nbfunc 2, Buckingham's potential, is not supported");
  rule_ = line.integer(1, "the combination rule", 1, 3);
  generates_pairs_ = line.words.size() > 2 && lowercase(line.words[2]).starts_with('y');
  if (line.words.size() > 3) lennard_jones_scale_ = line.number(3, "fudgeLJ");
  if (line.words.size() > 4) coulomb_scale_ = line.number(4, "fudgeQQ");
  if (line.words.size() > 5 && line.number(5, "the power of the repulsion") != 12)
    line.place.fail("a repulsion of another power than 12 is not supported");
}

/// name [bonded name] [atomic number] mass charge particle V W
void ParameterTables::read_atom_type(const TopologyLine& line) {
  if (rule_ == 0) line.place.fail("[ atomtypes ] needs [ defaults ] before it; include a force field first");
  const auto is_particle = [&](std::size_t i) {
    return i < line.words.size() && line.words[i].size() == 1 && !parse_number(line.words[i]);
  };
  std::size_t particle = 3;
  while (particle < 5 && !is_particle(particle)) ++particle;
  const std::string letter = lowercase(line.word(particle, "the particle type"));
  if (letter != "a" && letter != "d" && letter != "v" && letter != "s")
    line.place.fail("expected A, V or D for the particle type, found '{}'", excerpt(line.words[particle]));
  const bool has_bonded_name = particle == 5 || (particle == 4 && !parse_number(line.words[1]));
  const std::string name(line.words[0]);
  atom_types_[name] = {name,
                       std::string(line.words[has_bonded_name ? 1 : 0]),
                       letter == "s" ? -1 : line.number(particle - 2, "the mass"),
                       line.number(particle - 1, "the charge"),
                       line.number(particle + 1, "sigma or c6"),
                       line.number(particle + 2, "epsilon or c12")};
}

void ParameterTables::read_pair(const TopologyLine& line, bool is_one_four) {
  if (const int function = line.integer(2, "the function", 1, 99); function != 1)
    line.place.fail("function {} of [ {} ] is not supported", function, is_one_four ? "pairtypes" : "nonbond_params");
  const NamePair names(std::minmax(line.words[0], line.words[1]));
  (is_one_four ? pairs_14_ : pairs_)[names] =
      lennard_jones(line.number(3, "sigma or c6"), line.number(4, "epsilon or c12"));
}

void ParameterTables::read_bonded(const TopologyLine& line, Family family) {
  std::size_t count = family == Family::angle ? 3 : 2;
  if (family == Family::dihedral && !parse_integer(line.word(2, "the function"))) count = 4;
  const int function = line.integer(count, "the function", 1, 99);
  Words names(line.words.begin(), line.words.begin() + static_cast<long>(count));
  // Two names are the outer atoms of a harmonic improper, and the inner ones of any other dihedral.
  if (family == Family::dihedral && count == 2)
    names = function == 2 ? Words{names[0], "X", "X", names[1]} : Words{"X", names[0], names[1], "X"};
  const std::string key = key_of(family, function, names);
  const bool follows = std::exchange(last_key_, key) == key;
  const auto [place, is_new] = bonded_.try_emplace(key, Entry{{names.begin(), names.end()}, {}, bonded_.size()});
  auto& terms = place->second.terms;
  const std::vector<double> parameters = line.numbers(count + 1);
  if (family != Family::dihedral || function != repeated_dihedral) {
    terms = {parameters};
  } else if (std::ranges::count(terms, parameters) == 0) {
    if (!is_new && !follows) line.place.fail("this dihedral was given other parameters further up");
    terms.push_back(parameters);
  }
}

void ParameterTables::read_map(const TopologyLine& line) {
  const int size = line.integer(6, "the size of the map", 4, 360);
  if (line.integer(7, "the size of the map", 4, 360) != size) line.place.fail("a map must be square");
  maps_.push_back({size, line.numbers(8)});
  if (std::cmp_not_equal(maps_.back().energies.size(), size * size))
    line.place.fail("expected {} energies for the map, found {}", size * size, maps_.back().energies.size());
  map_names_.emplace_back(line.words.begin(), line.words.begin() + 5);
}

const AtomType& ParameterTables::atom_type(const TopologyLine& line, std::size_t word) const {
  const auto found = atom_types_.find(line.word(word, "the atom's type"));
  if (found == atom_types_.end())
    line.place.fail("the atom type '{}' is in no [ atomtypes ]", excerpt(line.words[word]));
  if (found->second.mass < 0) line.place.fail("'{}' is a shell particle, and those are not supported", found->first);
  return found->second;
}

/// A negative sigma asks for repulsion alone.
LennardJones ParameterTables::lennard_jones(double v, double w) const {
  if (rule_ == 1) return {v, w};
  return {v < 0 ? 0 : 4 * w * std::pow(v, 6), 4 * w * std::pow(v, 12)};
}

LennardJones ParameterTables::between(const AtomType& a, const AtomType& b) const {
  if (const auto given = pairs_.find(std::minmax(a.name, b.name)); given != pairs_.end()) return given->second;
  const double v = rule_ == 2 ? (std::abs(a.v) + std::abs(b.v)) / 2 : std::sqrt(std::abs(a.v * b.v));
  return lennard_jones(a.v < 0 || b.v < 0 ? -v : v, std::sqrt(a.w * b.w));
}

std::optional<LennardJones> ParameterTables::between_14(const AtomType& a, const AtomType& b) const {
  if (const auto given = pairs_14_.find(std::minmax(a.name, b.name)); given != pairs_14_.end()) return given->second;
  if (!generates_pairs_) return std::nullopt;
  const LennardJones whole = between(a, b);
  return LennardJones{lennard_jones_scale_ * whole.c6, lennard_jones_scale_ * whole.c12};
}

const ParameterTables::Entry* ParameterTables::find(Family family, int function, Words names) const {
  const Entry* best = nullptr;
  const auto rank = [](const Entry& entry) { return std::pair(std::ranges::count(entry.names, "X"), entry.order); };
  for (unsigned wildcards = 0; wildcards < (family == Family::dihedral ? 16 : 1); ++wildcards) {
    Words pattern = names;
    for (std::size_t i = 0; i < names.size(); ++i) pattern[i] = ((wildcards >> i) & 1U) != 0 ? "X" : names[i];
    const auto found = bonded_.find(key_of(family, function, pattern));
    if (found != bonded_.end() && (best == nullptr || rank(found->second) < rank(*best))) best = &found->second;
    if (best != nullptr && wildcards == 0) break;
  }
  return best;
}

int ParameterTables::find_map(const Words& names, const Words& residues) const {
  for (int map = 0; map < std::ssize(maps_); ++map) {
    bool fits = true;
    for (std::size_t i = 0; i < names.size(); ++i) fits = fits && fits_map(map_names_[map][i], names[i], residues[i]);
    if (fits) return map;
  }
  return -1;
}

}  // namespace druse::molecular
