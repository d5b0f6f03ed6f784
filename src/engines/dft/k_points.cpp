#include "engines/dft/k_points.hpp"

#include <algorithm>
#include <numbers>

#include "base/error.hpp"

namespace druse {

Mat3 KMesh::on_indices(const Operation& operation) const {
  const Mat3 rotation = (change * operation.rotation).cast<double>() * change.cast<double>().inverse();
  const Vec3 counts = divisions.cast<double>();
  return counts.asDiagonal() * rotation.transpose() * counts.cwiseInverse().asDiagonal();
}

bool KMesh::is_kept_by(const Operation& operation) const {
  const Mat3 map = on_indices(operation);
  return (map - rounded(map).cast<double>()).isZero(1e-7);
}

KMesh KMesh::with_spacing(const Mat3& lattice, double spacing, std::span<const Operation> operations) {
  const Vec3 wanted = 2 * std::numbers::pi * lattice.inverse().rowwise().norm() / spacing;
  KMesh mesh{(wanted.array().min(most_points) - 1e-4).ceil().max(1).cast<int>()};
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (const Operation& operation : operations) {
      for (int entry = 0; entry < 9; ++entry) {
        int& first = mesh.divisions[entry / 3];
        int& second = mesh.divisions[entry % 3];
        if (operation.rotation(entry / 3, entry % 3) * second % first == 0) continue;
        first = second = std::max(first, second);
        has_changed = true;
      }
    }
  }
  return mesh;
}

std::vector<KMesh::Point> KMesh::reduced_by(std::span<const Operation> operations) const {
  if (divisions.cast<double>().prod() > most_points)
    fail("a k mesh of {}x{}x{} is over the limit of {} points", divisions.x(), divisions.y(), divisions.z(),
         most_points);
  std::vector<IntMat3> maps;
  for (const Operation& operation : operations) {
    for (const int sign : {1, -1}) {
      const IntMat3 map = sign * rounded(on_indices(operation));
      if (std::ranges::find(maps, map) == maps.end()) maps.push_back(map);
    }
  }
  const auto place_of = [&](const IntVec3& index) {
    int place = 0;
    for (int axis = 0; axis < 3; ++axis)
      place = place * divisions[axis] + (index[axis] % divisions[axis] + divisions[axis]) % divisions[axis];
    return place;
  };
  std::vector<Point> points;
  std::vector<bool> is_taken(divisions.prod());
  for (int place = 0; place < divisions.prod(); ++place) {
    if (is_taken[place]) continue;
    const IntVec3 index(place / (divisions.y() * divisions.z()), place / divisions.z() % divisions.y(),
                        place % divisions.z());
    int images = 0;
    for (const IntMat3& map : maps) {
      images += is_taken[place_of(map * index)] ? 0 : 1;
      is_taken[place_of(map * index)] = true;
    }
    const Vec3 k = change.cast<double>().transpose() * index.cast<double>().cwiseQuotient(divisions.cast<double>());
    // Halves must be exact, since they make the orbitals real.
    const auto snapped = [](double x) {
      return std::abs(centred(2 * x)) < 1e-9 ? std::abs(centred(std::round(2 * x) / 2)) : centred(x);
    };
    points.push_back({k.unaryExpr(snapped), static_cast<double>(images) / divisions.prod()});
  }
  return points;
}

}  // namespace druse
