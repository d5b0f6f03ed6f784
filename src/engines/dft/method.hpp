#pragma once

#include <map>
#include <optional>

#include "engines/dft/occupations.hpp"
#include "engines/dft/shell_table.hpp"
#include "engines/engine.hpp"

// Inside the DFT engine, everything is in Hartree atomic units.
namespace druse {

/// A pseudopotential in reciprocal space, up to a cut-off.
struct Species {
  Element element;
  double valence;
  FormFactor short_range;
  FormFactor valence_density;
  std::optional<FormFactor> core_density;
  ShellTable projectors;
  ShellTable orbitals;

  Species(const Pseudopotential& pseudo, double cutoff);
};

/// All that decides a calculation but the structure, with every default filled in.
struct Method {
  Functional functional = Functional::pbe;
  std::vector<Species> species;
  std::string potentials;                ///< for people: "soft potentials"
  std::map<Element, double> core_radii;  ///< in Å, where they are known
  double cutoff = 0;
  std::optional<IntVec3> k_mesh;
  double k_spacing = 0;
  double gapped_k_spacing = 0;  ///< will do where there is a wide gap
  bool refines_cheap_meshes = false;
  Smearing smearing{};
  int spins = 1;
  std::map<Element, double> moments_by_element;
  std::vector<double> moments_by_atom;  ///< if not empty, these hold
  bool uses_symmetry = true;

  /// Of the SCF, on the Hartree energy of the density's residual: the first, or else the second for each atom.
  std::optional<double> tolerance;
  double tolerance_per_atom = 0;
  int most_iterations = 0;
  double mixing = 0;
  std::optional<double> memory;  ///< bytes
  Resolution resolution;

  [[nodiscard]] double tolerance_for(int atoms) const { return tolerance.value_or(tolerance_per_atom * atoms); }
};

}  // namespace druse
