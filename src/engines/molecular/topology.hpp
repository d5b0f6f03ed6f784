#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engines/molecular/terms.hpp"

// Molecular force fields have GROMACS's units: nm, ps, u, e and kJ/mol. Angles are in radians.
namespace druse::molecular {

inline constexpr double coulomb_constant = 138.935457644;
inline constexpr double gas_constant = 8.314462618e-3;

inline constexpr int atoms_for_a_thread = 4096;  ///< in a loop that does little with each

inline constexpr auto term_names = std::to_array<std::string_view>(
    {"Bond", "G96Bond", "Harmonic Pot.", "Angle", "G96Angle", "U-B", "Proper Dih.", "Ryckaert-Bell.", "Fourier Dih.",
     "Improper Dih.", "Per. Imp. Dih.", "CMAP Dih.", "LJ-14", "Coulomb-14", "LJ (SR)", "Disper. corr.", "Coulomb (SR)",
     "Coul. recip.", "Position Rest."});

struct Energies {
  std::array<double, term_names.size()> values{};

  double& operator[](Term term) { return values[static_cast<int>(term)]; }
  double operator[](Term term) const { return values[static_cast<int>(term)]; }
};

struct Interaction {
  Form form;
  Term term;
  std::array<int, 5> atoms;
  std::vector<double> parameters;
};

struct LennardJones {
  double c6 = 0, c12 = 0;

  bool operator==(const LennardJones&) const = default;
};

struct Atom {
  std::string name, residue;
  double charge = 0;
  double mass = 0;  ///< 0 for a virtual site
  int kind = 0;     ///< in Topology::lennard_jones
};

struct Constraint {
  int first, second;
  double length;
};

/// The hydrogens are the next two atoms.
struct RigidWater {
  int oxygen;
  double bond, span;
};

struct Restraint {
  int atom;
  std::array<float, 3> stiffness;
};

/// Energies on a square grid over two dihedrals, each from -pi. The second runs fastest.
struct CorrectionMap {
  int size = 0;
  std::vector<double> energies;
};

/// Atoms are numbered from 0 within it.
struct Molecule {
  std::string name;
  std::vector<Atom> atoms;
  std::vector<Interaction> interactions;
  std::vector<Constraint> constraints;
  std::vector<RigidWater> waters;
  std::vector<VirtualSite> sites;
  std::vector<Restraint> restraints;
  std::vector<std::vector<int>> exclusions;  ///< for each atom, the others that it does not see, sorted
};

/// For each atom, those that it is in a pair with.
std::vector<std::vector<int>> partners_in(const std::vector<std::pair<int, int>>& pairs, std::size_t atoms);

struct Topology {
  struct Block {
    int molecule, copies;
  };

  std::vector<Molecule> molecules;
  std::vector<Block> blocks;
  int atoms = 0;

  /// Between kinds of atoms. Kind 0 has none with any.
  std::vector<std::vector<LennardJones>> lennard_jones;
  std::vector<CorrectionMap> maps;

  std::string identity;  ///< changes with any line that was read

  /// Calls visit(molecule, its first atom) for each copy, in order.
  template <class Visit>
  void for_each_molecule(const Visit& visit) const {
    int first = 0;
    for (const Block& block : blocks) {
      const Molecule& molecule = molecules[block.molecule];
      for (int copy = 0; copy < block.copies; ++copy, first += static_cast<int>(molecule.atoms.size()))
        visit(molecule, first);
    }
  }

  /// One property of all atoms.
  template <class Wanted, class Property>
  [[nodiscard]] std::vector<Wanted> of_each_atom(Property Atom::* property) const {
    std::vector<Wanted> values;
    values.reserve(atoms);
    for_each_molecule([&](const Molecule& molecule, int /*first*/) {
      for (const Atom& atom : molecule.atoms) values.push_back(static_cast<Wanted>(atom.*property));
    });
    return values;
  }

  /// For messages: "atom 12 (HW1 of SOL)".
  [[nodiscard]] std::string describe_atom(int atom) const;
};

}  // namespace druse::molecular
