#pragma once

#include <set>

#include "engines/molecular/gromacs/parameter_tables.hpp"

namespace druse::molecular {

/// Which bonds become constraints.
enum class RigidBonds : std::uint8_t { none, to_hydrogen, all };

/// The dihedrals that have been met, by function, as AMBER's order of their atoms depends on that.
struct DihedralsMet {
  std::set<std::pair<int, std::vector<std::string>>> types;
  std::set<std::pair<int, std::array<int, 5>>> atoms;
};

/// Reads the sections of one [ moleculetype ].
class MoleculeReader {
 public:
  MoleculeReader(const TopologyLine& heading, const ParameterTables& tables, RigidBonds rigid_bonds, DihedralsMet& met);

  [[nodiscard]] const std::string& name() const { return molecule_.name; }
  [[nodiscard]] const std::vector<AtomType>& types() const { return types_; }

  /// The section is in lower case, without dashes or underscores.
  static bool knows(std::string_view section);
  void read(std::string_view section, const TopologyLine& line);

  /// With its exclusions, but without the kinds of its atoms. Throws if it cannot be simulated.
  [[nodiscard]] Molecule finished() const;

 private:
  using Atoms = std::array<int, 5>;
  using Reader = void (MoleculeReader::*)(const TopologyLine&);

  static const std::map<std::string_view, Reader>& readers();

  void read_atom(const TopologyLine& line);
  void read_bond(const TopologyLine& line);
  void read_constraint(const TopologyLine& line);
  void read_pair(const TopologyLine& line);
  void read_angle(const TopologyLine& line);
  void read_dihedral(const TopologyLine& line);
  void read_map(const TopologyLine& line);
  void read_water(const TopologyLine& line);
  void read_exclusion(const TopologyLine& line);
  void read_restraint(const TopologyLine& line);
  void read_site_of_two(const TopologyLine& line);
  void read_site_of_three(const TopologyLine& line);

  [[nodiscard]] int atom_at(const TopologyLine& line, std::size_t word) const;
  [[nodiscard]] Atoms atoms_in(const TopologyLine& line, int count) const;
  [[nodiscard]] Words bonded_names(const Atoms& atoms, int count) const;

  /// The line's own parameters, or else the table's. Each term has at least `needed`.
  [[nodiscard]] ParameterTables::Entry parameters_of(const TopologyLine& line, Family family, int function,
                                                     const Atoms& atoms, std::size_t needed) const;
  [[nodiscard]] Atoms in_amber_order(Atoms atoms, int function, std::vector<std::string> names);
  void add_series(Term term, const Atoms& atoms, const std::vector<double>& series);

  const ParameterTables& tables_;
  RigidBonds rigid_bonds_;
  DihedralsMet& met_;
  Molecule molecule_;
  int excluded_bonds_;
  std::vector<AtomType> types_;
  std::vector<std::pair<int, int>> bonded_, excluded_;
};

}  // namespace druse::molecular
