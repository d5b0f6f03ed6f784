#include "waves/plane_waves.hpp"

#include <cmath>
#include <numbers>
#include <tuple>

namespace druse {
namespace {

template <class Vector>
auto sort_key(const Vector& v) {
  return std::tuple(v.z(), v.y(), v.x());
}

}  // namespace

PlaneWaves::PlaneWaves(const Mat3& lattice, const Vec3& k_point, double cutoff)
    : reciprocal(2 * std::numbers::pi * lattice.inverse().transpose()),
      k(k_point),
      is_real(centred(2 * k_point).isZero(0)) {
  const Vec3 reach = lattice.colwise().norm() * std::sqrt(2 * cutoff) / (2 * std::numbers::pi);
  const IntVec3 least = (-reach - k).array().ceil().cast<int>();
  const IntVec3 most = (reach - k).array().floor().cast<int>();
  const Vec3 along = reciprocal.col(0);
  for (int z = least.z(); z <= most.z(); ++z) {
    for (int y = least.y(); y <= most.y(); ++y) {
      // The chord of the sphere on this line.
      const Vec3 foot = reciprocal * (Vec3(0, y, z) + k);
      const double middle = -foot.dot(along) / along.squaredNorm();
      const double half_squared = square(middle) + (2 * cutoff - foot.squaredNorm()) / along.squaredNorm();
      if (half_squared < 0) continue;
      const double half = std::sqrt(half_squared);
      for (int x = static_cast<int>(std::ceil(middle - half)); x <= middle + half; ++x) {
        if (!is_real || sort_key(Vec3(Vec3(x, y, z) + k)) >= std::tuple(0.0, 0.0, 0.0)) millers.emplace_back(x, y, z);
      }
    }
  }
  millers.shrink_to_fit();
  for (const IntVec3& miller : millers) bounds_ = {bounds_.first.cwiseMin(miller), bounds_.second.cwiseMax(miller)};
  if (is_real)
    bounds_ = {bounds_.first.cwiseMin(opposite(bounds_.second)), bounds_.second.cwiseMax(opposite(bounds_.first))};
}

std::vector<int> PlaneWaves::places_in(const PlaneWaves& other) const {
  std::vector<int> places(size(), -1);
  for (int wave = 0, place = 0; wave < size(); ++wave) {
    while (place < other.size() && sort_key(other.millers[place]) < sort_key(millers[wave])) ++place;
    if (place < other.size() && other.millers[place] == millers[wave]) places[wave] = place;
  }
  return places;
}

PhaseTable::PhaseTable(const std::pair<IntVec3, IntVec3>& bounds, const Vec3& k, const Vec3& fractional)
    : least_(bounds.first) {
  for (int axis = 0; axis < 3; ++axis) {
    const double turn = 2 * std::numbers::pi * fractional[axis];
    const Complex step = std::polar(1.0, turn);
    auto& phases = along_[axis];
    phases.assign(bounds.second[axis] - least_[axis] + 1, std::polar(1.0, turn * (least_[axis] + k[axis])));
    for (std::size_t i = 1; i < phases.size(); ++i) phases[i] = phases[i - 1] * step;
  }
}

}  // namespace druse
