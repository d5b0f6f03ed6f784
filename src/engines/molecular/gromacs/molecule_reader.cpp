#include "engines/molecular/gromacs/molecule_reader.hpp"

#include <cmath>

#include "base/algebra.hpp"
#include "base/units.hpp"

namespace druse::molecular {
namespace {

constexpr int highest_multiplicity = 24;
constexpr int most_excluded_bonds = 20;
constexpr std::size_t most_exclusions = 2000;  // of one atom

/// A line without one has function 1.
int function_in(const TopologyLine& line, std::size_t word, std::string_view section,
                std::initializer_list<int> known) {
  const int function = word < line.words.size() ? line.integer(word, "the function", 1, 99) : 1;
  if (std::ranges::count(known, function) == 0)
    line.place.fail("function {} of [ {} ] is not supported; Druse has {}", function, section, fmt::join(known, ", "));
  return function;
}

/// k (1 + cos(n p - phase)), from the phase, k and n.
std::vector<double> periodic_series(const TopologyLine& line, const std::vector<double>& given) {
  if (given[2] != std::round(given[2]) || std::abs(given[2]) > highest_multiplicity)
    line.place.fail("a dihedral's multiplicity must be a whole number up to {}", highest_multiplicity);
  const auto n = static_cast<std::size_t>(std::abs(given[2]));
  std::vector<double> series(2 * n + 2);
  series[0] = given[1];
  series[2 * n] += given[1] * std::cos(given[0] * units::degree);
  series[2 * n + 1] += given[1] * std::sin(given[0] * units::degree) * (given[2] < 0 ? -1 : 1);
  return series;
}

/// The sum of C_n (-cos p)^n, where cos^n p is the mean of cos((n - 2 k) p) over binomial k.
std::vector<double> ryckaert_series(const std::vector<double>& given) {
  std::vector<double> series(12);
  for (int n = 0; n < 6; ++n) {
    double share = given[n] * std::pow(-0.5, n);
    for (int k = 0; k <= n; ++k) {
      series[std::size_t{2} * std::abs(n - 2 * k)] += share;
      share *= static_cast<double>(n - k) / (k + 1);
    }
  }
  return series;
}

/// The sum of C_n (1 - (-1)^n cos(n p)) / 2, for n from 1 to 4.
std::vector<double> fourier_series(const std::vector<double>& c) {
  return {(c[0] + c[1] + c[2] + c[3]) / 2, 0, c[0] / 2, 0, -c[1] / 2, 0, c[2] / 2, 0, -c[3] / 2, 0};
}

void check_masses(const Molecule& molecule) {
  std::vector<int> built(molecule.atoms.size());
  std::vector<int> held(molecule.atoms.size());
  const auto refuse = [&](std::size_t atom, std::string_view why) {
    fail("atom {} ({}) of the molecule {} {}", atom + 1, excerpt(molecule.atoms[atom].name), excerpt(molecule.name),
         why);
  };
  for (const VirtualSite& site : molecule.sites) {
    ++built[site.site];
    if (std::min({molecule.atoms[site.i].mass, molecule.atoms[site.j].mass, molecule.atoms[site.k].mass}) == 0)
      refuse(site.site, "is built from virtual sites, which is not supported");
  }
  for (const Constraint& constraint : molecule.constraints) held[constraint.first] = held[constraint.second] = 1;
  for (const RigidWater& water : molecule.waters) {
    for (int atom = water.oxygen; atom < water.oxygen + 3; ++atom) {
      if (held[atom]++ > 0) refuse(atom, "is in [ settles ] and in another constraint");
    }
  }
  for (std::size_t atom = 0; atom < built.size(); ++atom) {
    const bool has_mass = molecule.atoms[atom].mass > 0;
    if (built[atom] != (has_mass ? 0 : 1))
      refuse(atom, has_mass ? "is a virtual site, but has a mass" : "has no mass, and is not one virtual site");
    if (!has_mass && held[atom] > 0) refuse(atom, "is a virtual site, but is constrained");
  }
}

}  // namespace

MoleculeReader::MoleculeReader(const TopologyLine& heading, const ParameterTables& tables, RigidBonds rigid_bonds,
                               DihedralsMet& met)
    : tables_(tables),
      rigid_bonds_(rigid_bonds),
      met_(met),
      molecule_{.name = std::string(heading.words[0])},
      excluded_bonds_(heading.integer(1, "nrexcl", 0, most_excluded_bonds)) {}

const std::map<std::string_view, MoleculeReader::Reader>& MoleculeReader::readers() {
  static const std::map<std::string_view, Reader> by_section = {{"atoms", &MoleculeReader::read_atom},
                                                                {"bonds", &MoleculeReader::read_bond},
                                                                {"constraints", &MoleculeReader::read_constraint},
                                                                {"pairs", &MoleculeReader::read_pair},
                                                                {"angles", &MoleculeReader::read_angle},
                                                                {"dihedrals", &MoleculeReader::read_dihedral},
                                                                {"cmap", &MoleculeReader::read_map},
                                                                {"settles", &MoleculeReader::read_water},
                                                                {"exclusions", &MoleculeReader::read_exclusion},
                                                                {"positionrestraints", &MoleculeReader::read_restraint},
                                                                {"virtualsites2", &MoleculeReader::read_site_of_two},
                                                                {"dummies2", &MoleculeReader::read_site_of_two},
                                                                {"virtualsites3", &MoleculeReader::read_site_of_three},
                                                                {"dummies3", &MoleculeReader::read_site_of_three}};
  return by_section;
}

bool MoleculeReader::knows(std::string_view section) { return readers().contains(section); }

void MoleculeReader::read(std::string_view section, const TopologyLine& line) { (this->*readers().at(section))(line); }

int MoleculeReader::atom_at(const TopologyLine& line, std::size_t word) const {
  return line.integer(word, "an atom of " + excerpt(name()), 1, std::ssize(types_)) - 1;
}

MoleculeReader::Atoms MoleculeReader::atoms_in(const TopologyLine& line, int count) const {
  Atoms atoms{};
  for (int i = 0; i < count; ++i) {
    atoms[i] = atom_at(line, i);
    if (std::count(atoms.begin(), atoms.begin() + i, atoms[i]) > 0)
      line.place.fail("atom {} comes twice", atoms[i] + 1);
  }
  return atoms;
}

Words MoleculeReader::bonded_names(const Atoms& atoms, int count) const {
  Words names(count);
  for (int i = 0; i < count; ++i) names[i] = types_[atoms[i]].bonded_name;
  return names;
}

ParameterTables::Entry MoleculeReader::parameters_of(const TopologyLine& line, Family family, int function,
                                                     const Atoms& atoms, std::size_t needed) const {
  const int count = std::array{2, 2, 3, 4}[static_cast<int>(family)];
  ParameterTables::Entry entry{{}, {line.numbers(count + 1)}};
  if (entry.terms[0].empty()) {
    const Words names = bonded_names(atoms, count);
    const auto* found = tables_.find(family, function, names);
    if (found == nullptr)
      line.place.fail("the force field has no parameters of function {} for {}", function, fmt::join(names, "-"));
    entry = *found;
  }
  for (const auto& term : entry.terms) {
    if (term.size() < needed)
      line.place.fail("function {} needs {} parameters, but has {}", function, needed, term.size());
  }
  return entry;
}

/// number type residue-number residue name charge-group [charge [mass]]
void MoleculeReader::read_atom(const TopologyLine& line) {
  if (parse_integer(line.words[0]) != std::ssize(types_) + 1)
    line.place.fail("expected atom number {}, found '{}'", types_.size() + 1, excerpt(line.words[0]));
  const AtomType& type = types_.emplace_back(tables_.atom_type(line, 1));
  molecule_.atoms.push_back({std::string(line.word(4, "the atom's name")), std::string(line.words[3]),
                             line.words.size() > 6 ? line.number(6, "the charge") : type.charge,
                             line.words.size() > 7 ? line.number(7, "the mass") : type.mass});
  if (molecule_.atoms.back().mass < 0) line.place.fail("the mass is negative");
}

void MoleculeReader::read_bond(const TopologyLine& line) {
  constexpr int quartic = 2;
  constexpr int connection = 5;
  constexpr int spring = 6;
  const Atoms atoms = atoms_in(line, 2);
  const int function = function_in(line, 2, "bonds", {1, quartic, connection, spring});
  if (function != spring) bonded_.emplace_back(atoms[0], atoms[1]);
  if (function == connection) return;
  const std::vector<double> given = parameters_of(line, Family::bond, function, atoms, 2).terms[0];
  const auto is_hydrogen = [&](int atom) { return lowercase(molecule_.atoms[atom].name).starts_with('h'); };
  const bool has_hydrogen = is_hydrogen(atoms[0]) || is_hydrogen(atoms[1]);
  if (function == spring) {
    molecule_.interactions.push_back({Form::harmonic_bond, Term::spring, atoms, {given[0], given[1]}});
  } else if (rigid_bonds_ >= (has_hydrogen ? RigidBonds::to_hydrogen : RigidBonds::all)) {
    if (given[0] <= 0) line.place.fail("a constrained bond needs a positive length");
    molecule_.constraints.push_back({atoms[0], atoms[1], given[0]});
  } else {
    molecule_.interactions.push_back({function == quartic ? Form::quartic_bond : Form::harmonic_bond,
                                      function == quartic ? Term::quartic_bond : Term::bond,
                                      atoms,
                                      {given[0], given[1]}});
  }
}

void MoleculeReader::read_constraint(const TopologyLine& line) {
  const Atoms atoms = atoms_in(line, 2);
  const int function = function_in(line, 2, "constraints", {1, 2});
  if (function == 1) bonded_.emplace_back(atoms[0], atoms[1]);
  const double length = parameters_of(line, Family::constraint, function, atoms, 1).terms[0][0];
  if (length <= 0) line.place.fail("a constraint needs a positive length");
  molecule_.constraints.push_back({atoms[0], atoms[1], length});
}

void MoleculeReader::read_pair(const TopologyLine& line) {
  const Atoms atoms = atoms_in(line, 2);
  double charges = tables_.coulomb_scale_14() * molecule_.atoms[atoms[0]].charge * molecule_.atoms[atoms[1]].charge;
  std::size_t first = 3;
  if (function_in(line, 2, "pairs", {1, 2}) == 2) {
    charges = line.number(3, "fudgeQQ") * line.number(4, "a charge") * line.number(5, "a charge");
    first = 6;
  }
  const auto pair = line.words.size() > 3 ? tables_.lennard_jones(line.number(first, "sigma or c6"),
                                                                  line.number(first + 1, "epsilon or c12"))
                                          : tables_.between_14(types_[atoms[0]], types_[atoms[1]]);
  if (!pair) {
    line.place.fail("[ pairtypes ] has nothing for {}-{}, and gen-pairs is off", types_[atoms[0]].name,
                    types_[atoms[1]].name);
  }
  molecule_.interactions.push_back({Form::pair, Term::lennard_jones_14, atoms, {pair->c6, pair->c12, charges}});
}

void MoleculeReader::read_angle(const TopologyLine& line) {
  constexpr int urey_bradley = 5;
  const Atoms atoms = atoms_in(line, 3);
  const int function = function_in(line, 3, "angles", {1, 2, urey_bradley});
  const auto given = parameters_of(line, Family::angle, function, atoms, function == urey_bradley ? 4 : 2).terms[0];
  const double angle = given[0] * units::degree;
  auto& listed = molecule_.interactions;
  if (function == 2)
    return listed.push_back({Form::cosine_angle, Term::cosine_angle, atoms, {std::cos(angle), given[1]}});
  listed.push_back({Form::harmonic_angle, function == 1 ? Term::angle : Term::urey_bradley, atoms, {angle, given[1]}});
  if (function == urey_bradley && given[3] != 0)
    listed.push_back({Form::harmonic_bond, Term::urey_bradley, {atoms[0], atoms[2]}, {given[2], given[3]}});
}

/// As LEaP has them, by the names of the table's entry: the direction is that in which they rise, and an improper
/// that is not the first of its kind has its three outer atoms sorted.
MoleculeReader::Atoms MoleculeReader::in_amber_order(Atoms atoms, int function, std::vector<std::string> names) {
  const auto fits = [](const std::string& name, std::string_view type) { return name == "X" || name == type; };
  if (!std::ranges::equal(names, bonded_names(atoms, 4), fits)) std::ranges::reverse(names);
  std::ranges::replace(names, std::string("X"), std::string(" "));
  if (std::tie(names[0], names[1]) > std::tie(names[3], names[2])) {
    std::ranges::reverse(names);
    std::reverse(atoms.begin(), atoms.begin() + 4);
  }
  if (!met_.atoms.contains({function, atoms}) && met_.types.emplace(function, names).second) {
    met_.atoms.emplace(function, atoms);
    return atoms;
  }
  std::array outer = {std::pair(names[0], atoms[0]), std::pair(names[1], atoms[1]), std::pair(names[3], atoms[3])};
  std::ranges::sort(outer);
  return {outer[0].second, outer[1].second, atoms[2], outer[2].second};
}

void MoleculeReader::read_dihedral(const TopologyLine& line) {
  Atoms atoms = atoms_in(line, 4);
  const int function = function_in(line, 4, "dihedrals", {1, 2, 3, 4, 5, 9});
  const std::size_t needed = std::array{0, 3, 2, 6, 3, 4, 0, 0, 0, 3}[function];
  const ParameterTables::Entry entry = parameters_of(line, Family::dihedral, function, atoms, needed);
  if ((function == 2 || function == 4) && !entry.names.empty() &&
      line.macros.contains("_FF_AMBER_LEAP_ATOM_REORDERING"))
    atoms = in_amber_order(atoms, function, entry.names);
  for (const std::vector<double>& given : entry.terms) {
    if (function == 2) {
      molecule_.interactions.push_back(
          {Form::harmonic_dihedral, Term::improper, atoms, {given[0] * units::degree, given[1]}});
    } else if (function == 3) {
      add_series(Term::ryckaert_bellemans, atoms, ryckaert_series(given));
    } else if (function == 5) {
      add_series(Term::fourier, atoms, fourier_series(given));
    } else {
      add_series(function == 4 ? Term::periodic_improper : Term::proper, atoms, periodic_series(line, given));
    }
  }
}

/// Terms that follow one another on the same atoms become one.
void MoleculeReader::add_series(Term term, const Atoms& atoms, const std::vector<double>& series) {
  if (std::ranges::count(series, 0.0) == std::ssize(series)) return;
  auto& listed = molecule_.interactions;
  if (listed.empty() || listed.back().term != term || listed.back().atoms != atoms)
    listed.push_back({Form::dihedral_series, term, atoms});
  std::vector<double>& total = listed.back().parameters;
  total.resize(std::max(total.size(), series.size()));
  for (std::size_t i = 0; i < series.size(); ++i) total[i] += series[i];
}

void MoleculeReader::read_map(const TopologyLine& line) {
  const Atoms atoms = atoms_in(line, 5);
  function_in(line, 5, "cmap", {1});
  const Words names = bonded_names(atoms, 5);
  Words residues;
  for (const int atom : atoms) residues.emplace_back(molecule_.atoms[atom].residue);
  const int map = tables_.find_map(names, residues);
  if (map < 0) line.place.fail("[ cmaptypes ] has nothing for {} in {}", fmt::join(names, "-"), residues[2]);
  molecule_.interactions.push_back({Form::correction_map, Term::cmap, atoms, {static_cast<double>(map)}});
}

void MoleculeReader::read_water(const TopologyLine& line) {
  function_in(line, 1, "settles", {1});
  const RigidWater water{atom_at(line, 0), line.number(2, "the O-H length"), line.number(3, "the H-H length")};
  const auto& atoms = molecule_.atoms;
  if (water.oxygen + 2 >= std::ssize(atoms) || atoms[water.oxygen + 1].mass != atoms[water.oxygen + 2].mass)
    line.place.fail("[ settles ] needs two atoms of equal mass after the oxygen");
  if (water.span <= 0 || water.span >= 2 * water.bond) line.place.fail("these lengths make no triangle");
  molecule_.waters.push_back(water);
}

void MoleculeReader::read_exclusion(const TopologyLine& line) {
  const int atom = atom_at(line, 0);
  for (std::size_t word = 1; word < line.words.size(); ++word) excluded_.emplace_back(atom, atom_at(line, word));
}

void MoleculeReader::read_restraint(const TopologyLine& line) {
  function_in(line, 1, "position_restraints", {1});
  Restraint& restraint = molecule_.restraints.emplace_back(Restraint{atom_at(line, 0)});
  for (int axis = 0; axis < 3; ++axis)
    restraint.stiffness[axis] = static_cast<float>(line.number(2 + axis, "a force constant"));
}

void MoleculeReader::read_site_of_two(const TopologyLine& line) {
  const Atoms atoms = atoms_in(line, 3);
  function_in(line, 3, "virtual_sites2", {1});
  molecule_.sites.push_back({atoms[0], atoms[1], atoms[2], atoms[1], static_cast<float>(line.number(4, "a")), 0, 0});
}

void MoleculeReader::read_site_of_three(const TopologyLine& line) {
  const Atoms atoms = atoms_in(line, 4);
  const bool is_out_of_plane = function_in(line, 4, "virtual_sites3", {1, 4}) == 4;
  const auto weight = [&](std::size_t word) {
    return static_cast<float>(line.number(word, "the site's parameters, which Druse does not derive"));
  };
  molecule_.sites.push_back(
      {atoms[0], atoms[1], atoms[2], atoms[3], weight(5), weight(6), is_out_of_plane ? weight(7) : 0});
}

Molecule MoleculeReader::finished() const {
  Molecule molecule = molecule_;
  if (molecule.atoms.empty()) fail("the molecule {} has no [ atoms ]", excerpt(name()));
  check_masses(molecule);
  const auto neighbours = partners_in(bonded_, types_.size());
  molecule.exclusions = partners_in(excluded_, types_.size());
  for (int atom = 0; atom < std::ssize(types_); ++atom) {
    std::set<int> near = {atom};
    for (int bonds = 0; bonds < excluded_bonds_ && near.size() <= most_exclusions; ++bonds) {
      for (const int other : std::vector(near.begin(), near.end()))
        near.insert(neighbours[other].begin(), neighbours[other].end());
    }
    near.insert(molecule.exclusions[atom].begin(), molecule.exclusions[atom].end());
    if (near.size() > most_exclusions)
      fail("atom {} of the molecule {} has over {} exclusions", atom + 1, excerpt(name()), most_exclusions);
    near.erase(atom);
    molecule.exclusions[atom].assign(near.begin(), near.end());
  }
  return molecule;
}

}  // namespace druse::molecular
