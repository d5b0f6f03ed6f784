#pragma once

// What kernels need of the constraints. This is C++17.
namespace druse::molecular {

/// From the centre of mass: the oxygen is `ra` up, and the hydrogens `rb` down and `rc` to the sides.
struct WaterShape {
  float ra, rb, rc;
  float share;   ///< of a hydrogen in the mass
  float recoil;  ///< minus its mass over the oxygen's
};

struct LincsBond {
  int first, second;
  float length, scale;
  int first_coupling, end_coupling;
};

struct LincsCoupling {
  int other;
  float factor;
};

/// An atom, and its range of links.
struct LincsAtom {
  int atom, first_link, end_link;
};

struct LincsLink {
  int bond;
  float weight;  ///< the atom's inverse mass and the bond's scale, with the sign of its end
};

/// One network, and its scratch space.
template <class Vector>
struct LincsView {
  int bond_count, atom_count, order, iterations;
  LincsBond* bonds;
  LincsCoupling* couplings;
  LincsAtom* atoms;
  LincsLink* links;
  float* values;  ///< of the couplings
  Vector* directions;
  float* terms;  ///< three for each bond: the solution, and two terms of its series
};

}  // namespace druse::molecular
