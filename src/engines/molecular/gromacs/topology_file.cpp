#include "engines/molecular/gromacs/topology_file.hpp"

#include <deque>

#include "formats/gromacs/gro.hpp"

namespace druse::molecular {
namespace {

constexpr std::size_t most_atom_types = 2000;  // in use

class TopologyReader {
 public:
  explicit TopologyReader(RigidBonds rigid_bonds) : rigid_bonds_(rigid_bonds) {}

  void take(const TopologyLine& line) {
    for (const std::string_view word : line.words) content_.append(word) += ' ';
    if (line.text.starts_with('[')) return start_section(line);
    if (!MoleculeReader::knows(section_) && (section_.empty() || read_general(line))) return;
    if (readers_.empty()) line.place.fail("{}", misplaced());
    // A force field's files hold many molecules. Faults matter only in those that are used.
    Definition& definition = readers_.back();
    try {
      if (!MoleculeReader::knows(section_)) line.place.fail("{}", misplaced());
      if (definition.fault.empty()) definition.reader.read(section_, line);
    } catch (const Error& error) {
      if (definition.fault.empty()) definition.fault = error.what();
    }
  }

  Topology finish(const Path& file) {
    if (topology_.atoms == 0) fail("{} has no molecules in [ molecules ]", file.string());
    sort_into_kinds();
    topology_.maps = tables_.maps();
    topology_.identity = content_hash(content_);
    return std::move(topology_);
  }

 private:
  struct Definition {
    MoleculeReader reader;
    std::string fault;
    int index = -1;  ///< in the topology, once it is used
  };

  [[nodiscard]] std::string misplaced() const {
    return MoleculeReader::knows(section_) ? fmt::format("[ {} ] needs a [ moleculetype ] before it", heading_)
                                           : fmt::format("the section [ {} ] is not supported", heading_);
  }

  void start_section(const TopologyLine& line) {
    if (!holds(line.text, "]")) line.place.fail("the section's name has no closing bracket");
    heading_ = excerpt(trimmed(before(line.text.substr(1), "]")));
    section_ = lowercase(without(heading_, "-_"));
    // What is not a known part of a molecule could change any of them.
    constexpr auto known = std::to_array<std::string_view>({"defaults",
                                                            "atomtypes",
                                                            "nonbondparams",
                                                            "pairtypes",
                                                            "bondtypes",
                                                            "constrainttypes",
                                                            "angletypes",
                                                            "dihedraltypes",
                                                            "cmaptypes",
                                                            "moleculetype",
                                                            "molecules",
                                                            "system",
                                                            "implicitgenbornparams",
                                                            "implicitsurfaceparams",
                                                            "pairsnb",
                                                            "virtualsites1",
                                                            "virtualsites4",
                                                            "virtualsitesn",
                                                            "dummies4",
                                                            "dummiesn",
                                                            "polarization",
                                                            "waterpolarization",
                                                            "tholepolarization",
                                                            "distancerestraints",
                                                            "dihedralrestraints",
                                                            "orientationrestraints",
                                                            "anglerestraints",
                                                            "anglerestraintsz"});
    if (!MoleculeReader::knows(section_) && std::ranges::count(known, section_) == 0)
      line.place.fail("{}", misplaced());
    if (MoleculeReader::knows(section_) && !topology_.blocks.empty())
      line.place.fail("[ {} ] comes after [ molecules ]; move it into its [ moleculetype ]", heading_);
  }

  /// False if the section is part of a molecule.
  bool read_general(const TopologyLine& line) {
    static const std::map<std::string_view, Family> families = {{"bondtypes", Family::bond},
                                                                {"constrainttypes", Family::constraint},
                                                                {"angletypes", Family::angle},
                                                                {"dihedraltypes", Family::dihedral}};
    if (const auto family = families.find(section_); family != families.end()) {
      tables_.read_bonded(line, family->second);
    } else if (section_ == "defaults") {
      tables_.read_defaults(line);
    } else if (section_ == "atomtypes") {
      tables_.read_atom_type(line);
    } else if (section_ == "nonbondparams" || section_ == "pairtypes") {
      tables_.read_pair(line, section_ == "pairtypes");
    } else if (section_ == "cmaptypes") {
      tables_.read_map(line);
    } else if (section_ == "moleculetype") {
      if (!by_name_.emplace(line.words[0], readers_.size()).second)
        line.place.fail("the molecule {} is defined twice", excerpt(line.words[0]));
      readers_.push_back({{line, tables_, rigid_bonds_, met_}});
    } else if (section_ == "molecules") {
      add_block(line);
    } else {
      return section_ == "system" || section_.starts_with("implicit");
    }
    return true;
  }

  /// By its name as written, or else in another letter case.
  Definition& definition_of(const TopologyLine& line) {
    if (const auto exact = by_name_.find(line.words[0]); exact != by_name_.end()) return readers_[exact->second];
    std::vector<std::string> names;
    std::vector<std::size_t> alike;
    for (const auto& [name, index] : by_name_) {
      names.push_back(name);
      if (lowercase(name) == lowercase(line.words[0])) alike.push_back(index);
    }
    if (alike.size() != 1)
      line.place.fail("no [ moleculetype ] is called '{}'{}", excerpt(line.words[0]), suggestion(line.words[0], names));
    return readers_[alike[0]];
  }

  void add_block(const TopologyLine& line) {
    Definition& definition = definition_of(line);
    const int copies = line.integer(1, "the number of molecules", 0, most_molecular_atoms);
    if (copies == 0) return;
    if (!definition.fault.empty()) fail("{}", definition.fault);
    if (definition.index < 0) {
      definition.index = static_cast<int>(topology_.molecules.size());
      try {
        topology_.molecules.push_back(definition.reader.finished());
      } catch (const Error& error) {
        line.place.fail("{}", error.what());
      }
    }
    const long atoms = topology_.atoms + copies * std::ssize(definition.reader.types());
    if (atoms > most_molecular_atoms) line.place.fail("this makes over {} atoms", most_molecular_atoms);
    topology_.atoms = static_cast<int>(atoms);
    topology_.blocks.push_back({definition.index, copies});
  }

  /// Types that no atom can tell apart are one kind.
  void sort_into_kinds() {
    std::map<std::string, const AtomType*> used;
    for (const Definition& definition : readers_) {
      if (definition.index < 0) continue;
      for (const AtomType& type : definition.reader.types()) used.emplace(type.name, &type);
    }
    if (used.size() > most_atom_types) fail("the system has over {} atom types", most_atom_types);
    std::vector<std::vector<LennardJones>> rows(1, std::vector<LennardJones>(used.size()));
    std::vector<const AtomType*> examples = {nullptr};
    std::map<std::string, int> kinds;
    for (const auto& [name, type] : used) {
      std::vector<LennardJones> row;
      row.reserve(used.size());
      for (const auto& other : used) row.push_back(tables_.between(*type, *other.second));
      kinds[name] = static_cast<int>(std::ranges::find(rows, row) - rows.begin());
      if (kinds[name] < std::ssize(rows)) continue;
      rows.push_back(row);
      examples.push_back(type);
    }
    topology_.lennard_jones.assign(rows.size(), std::vector<LennardJones>(rows.size()));
    for (std::size_t a = 1; a < rows.size(); ++a) {
      for (std::size_t b = 1; b < rows.size(); ++b)
        topology_.lennard_jones[a][b] = tables_.between(*examples[a], *examples[b]);
    }
    for (const Definition& definition : readers_) {
      for (std::size_t atom = 0; definition.index >= 0 && atom < definition.reader.types().size(); ++atom)
        topology_.molecules[definition.index].atoms[atom].kind = kinds[definition.reader.types()[atom].name];
    }
  }

  RigidBonds rigid_bonds_;
  ParameterTables tables_;
  DihedralsMet met_;
  std::deque<Definition> readers_;
  std::map<std::string, std::size_t, std::less<>> by_name_;
  std::string heading_, section_, content_;
  Topology topology_;
};

}  // namespace

Topology read_topology(const Path& file, const TopologyOptions& options) {
  std::vector<Path> folders = options.folders;
  folders.insert(folders.begin(), {file.parent_path(), "."});
  std::ranges::copy(library_folders(), std::back_inserter(folders));
  TopologyReader reader(options.rigid_bonds);
  preprocess(file, options.macros, folders, [&](const TopologyLine& line) { reader.take(line); });
  return reader.finish(file);
}

}  // namespace druse::molecular
