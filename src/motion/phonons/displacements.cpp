#include "motion/phonons/displacements.hpp"

#include <algorithm>
#include <tuple>

namespace druse::phonons {
namespace {

/// A direction, and what the symmetry of a site makes of it.
struct Star {
  Vec3 direction = Vec3::Zero();
  int dimensions = 0;  ///< that its images span
  bool spans_evenly = false;
  bool holds_opposite = false;
  int kept_operations = 0;

  Star() = default;
  Star(const Vec3& unit, std::span<const Mat3> site) : direction(unit) {
    Mat3 moment = Mat3::Zero();
    for (const Mat3& rotation : site) {
      const Vec3 image = rotation * unit;
      moment += image * image.transpose() / static_cast<double>(site.size());
      holds_opposite = holds_opposite || (image + unit).isZero(1e-6);
      kept_operations += (image - unit).isZero(1e-6) ? 1 : 0;
    }
    // The products of two and of three of the moment's eigenvalues: 1/4 and 1/27 for an even spread.
    const double area = (1 - moment.squaredNorm()) / 2;
    const double volume = moment.determinant();
    dimensions = volume > 1e-9 ? 3 : area > 1e-9 ? 2 : 1;
    spans_evenly = dimensions == 1 || (dimensions == 2 ? area > 0.15 : volume > 0.015);
  }

  /// The most dimensions for each evaluation, and then the most symmetry for the engine to use.
  [[nodiscard]] auto merit() const {
    return std::tuple(spans_evenly, dimensions * (holds_opposite ? 2 : 1), dimensions, kept_operations);
  }
};

std::vector<Vec3> displacements_at(std::span<const Mat3> site, std::span<const Vec3> directions) {
  std::vector<Vec3> chosen;
  for (Mat3 unexplored = Mat3::Identity(); unexplored.trace() > 0.5;) {
    Star best;
    for (const Vec3& direction : directions) {
      const Vec3 fresh = unexplored * direction;
      if (fresh.norm() < 0.01) continue;
      if (const Star star(fresh.normalized(), site); star.merit() > best.merit()) best = star;
    }
    chosen.push_back(best.direction);
    if (!best.holds_opposite) chosen.emplace_back(-best.direction);
    for (const Mat3& rotation : site) {
      const Vec3 fresh = unexplored * rotation * best.direction;
      if (fresh.norm() > 0.01) unexplored -= fresh * fresh.transpose() / fresh.squaredNorm();
    }
  }
  return chosen;
}

}  // namespace

std::vector<Vec3> lattice_directions(const Mat3& lattice, int reach) {
  std::vector<Vec3> vectors;
  const int side = 2 * reach + 1;
  for (int n = 0; n < side * side * side / 2; ++n) {
    const IntVec3 indices(reach - n % side, reach - n / side % side, reach - n / side / side);
    vectors.emplace_back(lattice * indices.cast<double>());
  }
  std::ranges::stable_sort(vectors, {}, [](const Vec3& vector) { return std::round(1e4 * vector.norm()); });
  for (Vec3& vector : vectors) vector.normalize();
  return vectors;
}

std::vector<Displacement> displacements_for(const Supercell& supercell, double length) {
  const Structure& cell = supercell.crystal().cell;
  const std::vector<Vec3> directions = lattice_directions(cell.lattice, 2);
  std::vector<Displacement> all;
  for (int atom = 0; atom < cell.size(); ++atom) {
    if (supercell.representative_of(atom) != atom) continue;
    std::vector<Mat3> site;
    for (const Operation& operation : supercell.operations()) {
      if (supercell.image_of(atom, operation) == atom) site.push_back(supercell.cartesian_rotation(operation));
    }
    for (const Vec3& direction : displacements_at(site, directions)) all.push_back({atom, length * direction});
  }
  return all;
}

}  // namespace druse::phonons
