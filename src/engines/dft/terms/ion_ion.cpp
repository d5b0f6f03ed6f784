// Ewald's sum for the ions in a uniform background, with S(G) = sum_i Z_i exp(-i G.r_i):
//   E = sum_pairs Z_i Z_j erfc(a r) / r + (1 / 2 volume) sum_G 4 pi exp(-G^2 / 4 a^2) |S(G)|^2 / G^2
//       - a sum_i Z_i^2 / sqrt(pi) - pi S(0)^2 / (2 volume a^2).
// The second sum is on the density's waves, whose structure factors are at hand.
#include <numbers>

#include "crystal/neighbours.hpp"
#include "engines/dft/terms/terms.hpp"

namespace druse {

void add_ewald_term(const DensityBasis& basis, Derivatives& derivatives) {
  using std::numbers::inv_sqrtpi;
  using std::numbers::pi;
  constexpr double decay = 5.5;  // both sums end where their terms have fallen by exp(-decay^2)
  const Cell& cell = basis.cell;
  const double a = basis.lengths.maxCoeff() / (2 * decay);

  std::vector<double> charges;
  Eigen::ArrayXcd total = Eigen::ArrayXcd::Zero(basis.size());
  for (int kind = 0; kind < std::ssize(cell.kinds); ++kind) {
    const double charge = cell.kinds[kind].species->valence;
    charges.insert(charges.end(), cell.kinds[kind].positions.size(), charge);
    total += charge * basis.structure_factors.col(kind).array();
  }
  for (const double charge : charges) derivatives.energy -= a * inv_sqrtpi * charge * charge;

  const Eigen::ArrayXd kernel = basis.coulomb * (-basis.lengths.square() / (4 * a * a)).exp() / cell.volume;
  const Eigen::ArrayXd terms = kernel * total.abs2();
  const double far = terms.sum() - pi * square(cell.electrons / a) / (2 * cell.volume);
  derivatives.energy += far;
  if (derivatives.wants_virial)
    derivatives.virial +=
        basis.second_moment(terms * (basis.coulomb / (4 * pi) + 1 / (4 * a * a))) - far * Mat3::Identity();
  for (int kind = 0; kind < std::ssize(cell.kinds); ++kind)
    derivatives.by_structure_factor.col(kind).array() += cell.kinds[kind].species->valence * kernel * total;

  NeighbourList pairs(NeighbourList::Listing::each_pair_once, 0);
  pairs.update(cell.structure, decay / a, nullptr);
  pairs.for_each_pair([&](int i, int j, const Vec3& vector, double weight) {
    const double r = vector.norm();
    const double product = weight * charges[i] * charges[j];
    const double energy = product * std::erfc(a * r) / r;
    const Vec3 slope = -(energy + product * 2 * a * inv_sqrtpi * std::exp(-square(a * r))) / (r * r) * vector;
    derivatives.energy += energy;
    derivatives.gradient[j] += slope;
    derivatives.gradient[i] -= slope;
    derivatives.virial += slope * vector.transpose();
  });
}

}  // namespace druse
