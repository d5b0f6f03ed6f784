#include "engines/learned/learning_basis.hpp"

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "crystal/atom_sizes.hpp"

namespace druse {
namespace {

// In mean spacings: about 70 and 22 neighbours.
constexpr double radial_reach = 2.55;
constexpr double angular_reach = 1.75;

// In bond lengths.
constexpr double origin_of_basis = 0.58;
constexpr double reach_of_core = 1;

constexpr int radial_functions = 12;
constexpr int angular_functions = 6;
constexpr int top_learned_l = 4;

/// Row k is T_k times the cut-off function, the smaller the faster it varies.
Eigen::MatrixXd smooth_functions(int count, double usual_degree) {
  Eigen::MatrixXd functions = Eigen::MatrixXd::Zero(count, count);
  for (int k = 0; k < count; ++k) {
    const double size = 1 / (1 + square(k / usual_degree));
    functions(k, k) += 2 * size;
    functions(k, 0) -= size;
  }
  return functions;
}

double expected_bond(const Expectation& expected, int a, int b) {
  const auto elements = expected.composition.elements();
  const double squeeze = std::cbrt(expected.volume_per_atom / estimated_volume_per_atom(expected.composition, 0));
  const double bond = std::min(squeeze, 1.0) * (elements[a].covalent_radius() + elements[b].covalent_radius());
  return std::min(bond, 1.25 * std::cbrt(expected.volume_per_atom));
}

}  // namespace

NepModel learning_basis(const Expectation& expected) {
  NepModel model{expected.composition.elements()};
  const int types = model.types();
  for (int l = 1; l <= top_learned_l; ++l) model.invariants.push_back({Invariant::Kind::power, l});
  model.invariants.push_back(Invariant::triple_of({2, 2, 2}));
  const int channels = types == 1 ? 16 : 32;
  const double spacing = std::cbrt(expected.volume_per_atom);
  const Eigen::MatrixXd radial = smooth_functions(radial_functions, 3);
  const Eigen::MatrixXd angular = smooth_functions(angular_functions, 2.7);
  Random random(1);
  for (int centre = 0; centre < types; ++centre) {
    for (int other = 0; other < types; ++other) {
      Eigen::MatrixXd mixture = Eigen::MatrixXd::Zero(channels, angular_functions);
      for (int n = 0; n < channels; ++n) {
        // A channel sees one element, or two.
        if (n % types != other && (n % types + n / types) % types != other) continue;
        for (int k = 0; k < angular_functions; ++k) mixture(n, k) = random.normal();
        mixture.row(n) /= (mixture.row(n) * angular.diagonal().asDiagonal()).norm();
      }
      NepPair pair{origin_of_basis * expected_bond(expected, centre, other), radial_reach * spacing,
                   angular_reach * spacing,
                   Eigen::MatrixXd::Zero(static_cast<long>(types) * radial_functions, radial_functions),
                   mixture.lazyProduct(angular)};
      pair.radial.middleRows(static_cast<long>(other) * radial_functions, radial_functions) = radial;
      model.pairs.push_back(std::move(pair));
    }
  }
  return model;
}

CoreRepulsion expected_core(const Expectation& expected, int centre, int neighbour) {
  const auto elements = expected.composition.elements();
  return CoreRepulsion::between(elements[centre], elements[neighbour], 0,
                                reach_of_core * expected_bond(expected, centre, neighbour));
}

}  // namespace druse
