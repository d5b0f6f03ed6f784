#pragma once

#include <span>
#include <unordered_map>

#include "engines/molecular/gromacs/preprocessor.hpp"
#include "engines/molecular/topology.hpp"

namespace druse::molecular {

enum class Family : std::uint8_t { bond, constraint, angle, dihedral };

struct AtomType {
  std::string name;
  std::string bonded_name;  ///< what the tables of bonded terms call it
  double mass, charge;
  double v, w;  ///< c6 and c12, or sigma and epsilon
};

/// The sections of a force field that give parameters by the types of the atoms.
class ParameterTables {
 public:
  struct Entry {
    std::vector<std::string> names;
    std::vector<std::vector<double>> terms;  ///< several only for a dihedral of function 9
    std::size_t order;
  };

  void read_defaults(const TopologyLine& line);
  void read_atom_type(const TopologyLine& line);
  void read_pair(const TopologyLine& line, bool is_one_four);
  void read_bonded(const TopologyLine& line, Family family);
  void read_map(const TopologyLine& line);

  [[nodiscard]] const AtomType& atom_type(const TopologyLine& line, std::size_t word) const;
  [[nodiscard]] double coulomb_scale_14() const { return coulomb_scale_; }

  /// From two parameters as the combination rule has them.
  [[nodiscard]] LennardJones lennard_jones(double v, double w) const;
  [[nodiscard]] LennardJones between(const AtomType& a, const AtomType& b) const;
  [[nodiscard]] std::optional<LennardJones> between_14(const AtomType& a, const AtomType& b) const;

  /// In either direction. Of a dihedral's entries, the first with the fewest wildcards. Null if there is none.
  [[nodiscard]] const Entry* find(Family family, int function, Words names) const;

  /// The index of the first map for these bonded types in these residues, or -1.
  [[nodiscard]] int find_map(const Words& names, const Words& residues) const;
  [[nodiscard]] const std::vector<CorrectionMap>& maps() const { return maps_; }

 private:
  using NamePair = std::pair<std::string, std::string>;

  int rule_ = 0;
  bool generates_pairs_ = false;
  double lennard_jones_scale_ = 1, coulomb_scale_ = 1;
  std::map<std::string, AtomType, std::less<>> atom_types_;
  std::map<NamePair, LennardJones> pairs_, pairs_14_;
  std::unordered_map<std::string, Entry> bonded_;
  std::string last_key_;
  std::vector<CorrectionMap> maps_;
  std::vector<std::vector<std::string>> map_names_;
};

}  // namespace druse::molecular
