#pragma once

#include "engines/classical/three_body.hpp"

namespace druse {

/// One entry of a LAMMPS Stillinger-Weber file, in its order:
///   phi2 = A epsilon [B (sigma / r)^p - (sigma / r)^q] exp(sigma / (r - a sigma))
///   phi3 = lambda epsilon (cos theta - cos theta0)^2 h(r_ij) h(r_ik),  h = exp(gamma sigma / (r - a sigma))
/// phi2 and h take entry (i, j, j), and the rest of phi3 entry (i, j, k).
struct StillingerWeberEntry {
  double epsilon, sigma, a, lambda, gamma, cos_theta0, big_a, big_b, p, q, tolerance;

  static double range(const TripletTable<StillingerWeberEntry>& table, int i, int j);
};

void add_shells(const ShellTask<StillingerWeberEntry>& task, ForceSums& sums);

using StillingerWeberEngine = ThreeBodyEngine<StillingerWeberEntry>;

}  // namespace druse
