#pragma once

#include <span>

#include "crystal/neighbours.hpp"
#include "engines/classical/force_sums.hpp"
#include "engines/learned/nep_tables.hpp"

namespace druse {

/// One centre of a neighbour list.
struct NepCentre {
  const NepTables& tables;
  const NeighbourList& list;
  std::span<const int> types;  ///< of each species of the list
  int species;
  int index;  ///< among the centres of that species

  [[nodiscard]] int type() const { return types[species]; }
  [[nodiscard]] const NeighbourList::Row& row(int neighbours) const { return list.rows(species, neighbours)[index]; }
};

/// What the steps for one centre hand to each other. Arrays over bonds are [component][bond].
template <class T>
struct Surroundings {
  /// The bonds within one cut-off. Those to each species fill whole vectors, with distant stand-ins.
  struct Shell {
    std::vector<int> first, count;  ///< by species
    int size = 0;
    AlignedVector<T> x, y, z, r, atom;
    AlignedVector<T> basis, slopes;  ///< f_k and df_k/dr
  };

  Shell radial, angular;
  AlignedVector<T> harmonics, channels;  ///< Y_lm for each bond; h_n as [bond][n]
  AlignedVector<T> density, by_density;  ///< A and dE/dA, as [lm][n]
  AlignedVector<T> basis_sums, by_basis, by_harmonics, by_slopes;
  AlignedVector<T> descriptor, by_descriptor;  ///< q and dE/dq
  std::vector<AlignedVector<T>> activations;
  AlignedVector<T> by_output, by_input;
};

/// Fills in the descriptor.
void describe_centre(const NepCentre& centre, Surroundings<double>& around);

/// Adds the derivatives of `by_descriptor` . q, and the pairs' repulsion, for the centre that was last described.
void add_centre_derivatives(const NepCentre& centre, Surroundings<double>& around, ForceSums& sums);

/// Adds the centre's energy and its derivatives.
void add_centre(const NepCentre& centre, Surroundings<float>& around, ForceSums& sums);
void add_centre(const NepCentre& centre, Surroundings<double>& around, ForceSums& sums);

/// The orthonormal real harmonics of a unit vector, from l = 1.
std::vector<double> harmonics_at(const Vec3& direction, int top_l);

}  // namespace druse
