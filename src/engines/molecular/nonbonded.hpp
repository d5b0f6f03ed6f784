#pragma once

#include <array>
#include <cstdint>

#include "base/algebra.hpp"
#include "engines/molecular/pair_constants.hpp"

namespace druse::molecular {

/// How the non-bonded terms are cut off and completed. The defaults are GROMACS's.
struct Nonbonded {
  double lennard_jones_cutoff = 1;
  Modifier modifier = Modifier::shift;
  double switch_start = 0;
  bool corrects_energy = false, corrects_pressure = false, corrects_repulsion = false;

  double coulomb_cutoff = 1;
  bool shifts_coulomb = true;
  double permittivity = 1;
  double field_permittivity = 1;  ///< beyond the cut-off, without a mesh; 0 stands for infinity

  bool uses_mesh = false;
  double ewald_tolerance = 1e-5;
  double mesh_spacing = 0.12;
  IntVec3 mesh_size = IntVec3::Zero();  ///< 0 where the spacing decides
  int mesh_order = 4;

  [[nodiscard]] double cutoff() const { return std::max(lennard_jones_cutoff, coulomb_cutoff); }

  /// The beta for which erfc(beta r) is the tolerance at the cut-off.
  [[nodiscard]] double ewald_coefficient() const;
};

/// Of one pair, with all its coefficients 1. The slope is -dE/dr.
struct UnitPair {
  double energy, slope;
};
UnitPair unit_lennard_jones(const PairConstants& constants, double distance, double c6, double c12);
UnitPair unit_coulomb(const PairConstants& constants, double distance);

}  // namespace druse::molecular
