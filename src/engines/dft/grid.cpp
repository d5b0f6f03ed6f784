#include "engines/dft/grid.hpp"

namespace druse {

Grid::Grid(const PlaneWaves& waves, const IntVec3& size, std::span<const Operation> operations, Team& team)
    : FourierGrid(waves, size, team), orbit_of_point(size.prod(), -1) {
  const Vec3 counts = size.cast<double>();
  std::vector<Eigen::Matrix<int, 3, 4>> maps;
  for (const Operation& operation : operations) {
    Eigen::Matrix<double, 3, 4> map;
    map << counts.asDiagonal() * operation.rotation.cast<double>() * counts.cwiseInverse().asDiagonal(),
        counts.cwiseProduct(operation.translation);
    if (operation.rotation.isIdentity() && operation.translation.isZero(1e-6)) continue;
    if ((map.array() - map.array().round()).isZero(1e-6)) maps.emplace_back(map.array().round().cast<int>());
  }
  for (int point = 0; point < size.prod(); ++point) {
    if (orbit_of_point[point] >= 0) continue;
    const int orbit = orbit_of_point[point] = static_cast<int>(distinct_points.size());
    distinct_points.push_back(point);
    for (const auto& map : maps) {
      const IntVec3 image =
          map * Eigen::Vector4i(point / (size.y() * size.z()), point / size.z() % size.y(), point % size.z(), 1);
      int place = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const int index = image[axis] % size[axis];
        place = place * size[axis] + (index < 0 ? index + size[axis] : index);
      }
      if (orbit_of_point[place] < 0) orbit_of_point[place] = orbit;
    }
  }
}

}  // namespace druse
