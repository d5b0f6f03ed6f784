#include "engines/molecular/gromacs/groups.hpp"

#include <set>

#include "engines/molecular/gromacs/preprocessor.hpp"

namespace druse::molecular {
namespace {

/// Protein, DNA, RNA, Water or Ion, by the name of a residue. Both are in lower case.
std::map<std::string, std::string> read_residue_types() {
  std::vector<Path> folders = library_folders();
  folders.insert(folders.begin(), ".");
  const auto file = find_in_folders(folders, "residuetypes.dat");
  if (!file) fail("groups other than System need GROMACS's residuetypes.dat; set GMXLIB, or give --ndx");
  std::map<std::string, std::string> types;
  const std::string text = lowercase(read_text(*file));
  for (const std::string_view line : split(text, "\n")) {
    if (const Words words = split(line); words.size() == 2) types.emplace(words[0], words[1]);
  }
  return types;
}

/// The names, in lower case, of the usual groups that an atom is in.
std::set<std::string> usual_groups_of(const Atom& atom, const std::map<std::string, std::string>& types) {
  const std::string residue = lowercase(atom.residue);
  const std::string type = types.contains(residue) ? types.at(residue) : "other";
  std::set<std::string> groups = {type, type == "protein" ? type : residue};
  if (type == "protein") {
    const std::string& name = atom.name;
    const bool is_backbone = name == "N" || name == "CA" || name == "C";
    if (name[name.find_first_not_of("0123456789") % name.size()] != 'H') groups.insert("protein-h");
    if (name == "CA") groups.insert("c-alpha");
    if (is_backbone) groups.insert({"backbone", "mainchain"});
    if (std::set<std::string_view>{"O", "O1", "O2", "OC1", "OC2", "OT", "OXT"}.contains(name))
      groups.insert("mainchain");
  }
  if (type != "protein") groups.insert("non-protein");
  if (type != "water") groups.insert("non-water");
  if (type == "water" || type == "ion") groups.insert("water_and_ions");
  return groups;
}

}  // namespace

Groups::Groups(const Topology& topology, const Path& index_file) : topology_(topology) {
  const std::string text = index_file.empty() ? "" : read_text(index_file);
  const std::string name = index_file.string();
  for (LineReader reader(text, name); !reader.at_end();) {
    const std::string_view line = trimmed(before(reader.line("a group"), ";"));
    if (line.starts_with('[')) {
      listed_.emplace_back(lowercase(trimmed(before(line.substr(1), "]"))), std::vector<int>());
      continue;
    }
    for (const std::string_view word : split(line)) {
      if (listed_.empty()) reader.fail("expected a group's name in brackets, found '{}'", excerpt(line));
      listed_.back().second.push_back(static_cast<int>(reader.integer(word, "an atom", 1, topology.atoms) - 1));
    }
  }
}

std::vector<int> Groups::atoms_in(std::string_view name) const {
  const std::string wanted = lowercase(name);
  std::set<std::string> known = {"system"};
  for (const auto& [own, atoms] : listed_) {
    if (own == wanted) return atoms;
    known.insert(own);
  }
  const auto types = wanted == "system" ? std::map<std::string, std::string>() : read_residue_types();
  std::map<const Molecule*, std::vector<int>> members;
  for (const Molecule& molecule : topology_.molecules) {
    for (int atom = 0; atom < std::ssize(molecule.atoms); ++atom) {
      const std::set<std::string> groups = usual_groups_of(molecule.atoms[atom], types);
      if (wanted == "system" || groups.contains(wanted)) members[&molecule].push_back(atom);
      known.insert(groups.begin(), groups.end());
    }
  }
  std::vector<int> atoms;
  topology_.for_each_molecule([&](const Molecule& molecule, int first) {
    for (const int atom : members[&molecule]) atoms.push_back(first + atom);
  });
  if (atoms.empty()) {
    fail("there is no group '{}' among the usual ones or in an --ndx file{}", excerpt(name),
         suggestion(wanted, std::vector(known.begin(), known.end())));
  }
  return atoms;
}

std::vector<int> Groups::division(std::span<const std::string> names, std::string_view option) const {
  const int none = static_cast<int>(names.size());
  std::vector<int> groups(topology_.atoms, none);
  for (int group = 0; group < none; ++group) {
    for (const int atom : atoms_in(names[group])) {
      if (groups[atom] != none && groups[atom] != group) {
        fail("{}: {} is in both {} and {}", option, topology_.describe_atom(atom), excerpt(names[groups[atom]]),
             excerpt(names[group]));
      }
      groups[atom] = group;
    }
  }
  return groups;
}

}  // namespace druse::molecular
