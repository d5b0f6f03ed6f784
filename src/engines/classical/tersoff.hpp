#pragma once

#include "engines/classical/three_body.hpp"

namespace druse {

/// One entry of a LAMMPS Tersoff file, in its order:
///   E = 1/2 sum_ij fc(r_ij) [A exp(-lambda1 r_ij) - b_ij B exp(-lambda2 r_ij)]
///   b_ij = (1 + (beta zeta_ij)^n)^(-1 / 2n)
///   zeta_ij = sum_k fc(r_ik) g(theta_ijk) exp(lambda3^m (r_ij - r_ik)^m)
///   g = gamma (1 + c^2 / d^2 - c^2 / (d^2 + (cos theta - cos theta0)^2))
/// The terms of zeta take entry (i, j, k), and all others entry (i, j, j).
struct TersoffEntry {
  double m, gamma, lambda3, c, d, cos_theta0, n, beta, lambda2, attraction, middle, half_width, lambda1, repulsion;

  static double range(const TripletTable<TersoffEntry>& table, int i, int j);
};

void add_shells(const ShellTask<TersoffEntry>& task, ForceSums& sums);

using TersoffEngine = ThreeBodyEngine<TersoffEntry>;

}  // namespace druse
