#include "engines/molecular/bonded/correction_map.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace druse::molecular {
namespace {

/// For each step of the grid along one axis. The spline's s_(i-1) + 4 s_i + s_(i+1) = 3 (y_(i+1) - y_(i-1)) has the
/// solution s_i = -3 sum_(k > 0) z^k (y_(i+k) - y_(i-k)), with z = sqrt(3) - 2.
std::vector<double> spline_slopes(const std::vector<double>& values, int size, int stride) {
  constexpr int reach = 28;
  std::vector<double> slopes(values.size());
  for (int point = 0; point < size * size; ++point) {
    const int own = point / stride % size;
    const auto value = [&](int steps) { return values[point + ((own + steps + reach * size) % size - own) * stride]; };
    for (int k = reach; k > 0; --k)
      slopes[point] = (slopes[point] - 3 * (value(k) - value(-k))) * (std::numbers::sqrt3 - 2);
  }
  return slopes;
}

}  // namespace

MapSurface::MapSurface(const CorrectionMap& map) : size(map.size) {
  const std::vector<double> by_second = spline_slopes(map.energies, size, 1);
  for (const auto& part :
       {map.energies, by_second, spline_slopes(map.energies, size, size), spline_slopes(by_second, size, size)}) {
    for (const double knot : part) knots.push_back(static_cast<float>(knot));
  }
}

}  // namespace druse::molecular
