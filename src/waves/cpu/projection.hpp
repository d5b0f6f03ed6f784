#pragma once

#include "waves/cpu/lane_block.hpp"

namespace druse {

/// The projectors of one species, as a real shape times a phase. That takes half the arithmetic of a matrix of
/// complex projectors, and far less memory.
template <class T>
struct ProjectorTable {
  int atoms = 0;
  int even_shapes = 0;
  int first_row = 0;         ///< among the projections
  Eigen::MatrixX<T> shapes;  ///< (shape, wave), with the root of the wave's multiplicity
  Eigen::MatrixX<T> phases;  ///< (2 wave + {cos, sin}, atom) of q.r
};

/// Between orbitals and projections, either way. The factor (-i)^l is left out for complex orbitals, where it cancels.
template <class T>
struct Projection {
  std::span<const ProjectorTable<T>> tables;
  bool is_real;
  Team& team;
  const LaneBlock<T>& from;
  LaneBlock<T>& to;  ///< is added to
  bool is_to_orbitals;
};

void run_projection(const Projection<float>& projection);
void run_projection(const Projection<double>& projection);

}  // namespace druse
