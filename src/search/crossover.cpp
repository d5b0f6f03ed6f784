#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <limits>

#include "crystal/lattice.hpp"
#include "search/operators.hpp"

namespace druse {
namespace {

Mat3 metric_of(const Mat3& lattice) { return lattice.transpose() * lattice; }

/// The same crystal with its axes permuted and reversed to suit another cell: the best fit of a few random ones.
Structure aligned_with(const Structure& structure, const Mat3& lattice, Random& random) {
  IntMat3 best = IntMat3::Identity();
  double least_misfit = std::numeric_limits<double>::infinity();
  std::vector<int> axes = {0, 1, 2};
  for (int attempt = 0; attempt < 24; ++attempt) {
    random.shuffle(axes);
    IntMat3 change = IntMat3::Zero();
    for (int i = 0; i < 3; ++i) change(axes[i], i) = random.chance(0.5) ? 1 : -1;
    const double misfit = (metric_of(structure.lattice * change.cast<double>()) - metric_of(lattice)).norm();
    if (misfit >= least_misfit) continue;
    least_misfit = misfit;
    best = change;
  }
  return supercell(structure, best);
}

/// How badly the atoms before `boundary` overlap with those after it.
double misfit_of(const Structure& child, int boundary, const Packing& packing, const NearestImage& images,
                 double enough) {
  double misfit = 0;
  for (int j = boundary; j < child.size() && misfit < enough; ++j) {
    const int species = packing.species_of(child.elements[j]);
    for (int i = 0; i < boundary; ++i) {
      const double usual = 1.25 * packing.least_distances(packing.species_of(child.elements[i]), species);
      misfit +=
          square(std::max(0.0, 1 - images.distance_squared(child.fractional[j] - child.fractional[i]) / square(usual)));
    }
  }
  return misfit;
}

}  // namespace

Structure cut_and_splice(const Structure& first, const Structure& second, const Packing& packing, Random& random) {
  const Structure other = aligned_with(second, first.lattice, random);
  const Vec3 lengths = first.lattice.colwise().squaredNorm();
  const int axis = random.weighted(std::span(lengths.data(), 3));
  const double thickness = random.uniform(0.4, 0.85);
  const double middle = random.uniform();

  Structure child;
  const Mat3 metric = thickness * metric_of(first.lattice) + (1 - thickness) * metric_of(other.lattice);
  child.lattice = metric.llt().matrixU();
  Composition missing = first.composition();
  for (int atom = 0; atom < first.size(); ++atom) {
    if (std::abs(centred(first.fractional[atom][axis] - middle)) > thickness / 2) continue;
    child.add(first.elements[atom], first.fractional[atom]);
    --missing.counts[first.elements[atom]];
  }
  child.lattice *= std::cbrt(std::lerp(other.volume(), first.volume(), thickness) / child.volume());

  // The second parent gives the atoms furthest from the slab. Of several placings, the one that fits best is kept.
  const int boundary = child.size();
  const NearestImage images(child.lattice, packing.least_distances.maxCoeff());
  Structure best;
  double least_misfit = std::numeric_limits<double>::infinity();
  std::vector<std::pair<double, int>> by_depth(other.size());
  for (int attempt = 0; attempt < 12; ++attempt) {
    const Vec3 shift = random.uniform_vector();
    for (int atom = 0; atom < other.size(); ++atom) {
      by_depth[atom] = {-std::abs(centred(other.fractional[atom][axis] + shift[axis] - middle)), atom};
    }
    std::ranges::sort(by_depth);
    child.elements.resize(boundary);
    child.fractional.resize(boundary);
    auto wanted = missing.counts;
    for (const auto& [depth, atom] : by_depth) {
      if (wanted[other.elements[atom]]-- > 0) child.add(other.elements[atom], other.fractional[atom] + shift);
    }
    if (const double misfit = misfit_of(child, boundary, packing, images, least_misfit); misfit < least_misfit) {
      least_misfit = misfit;
      best = child;
    }
  }
  return best;
}

}  // namespace druse
