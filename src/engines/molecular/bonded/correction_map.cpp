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

/// Hermite's weights for the value and the slope at the low end and then at the high end, and their derivatives.
struct Hermite {
  int cell;
  std::array<double, 4> weights, slopes;

  Hermite(double angle, int size) {
    const double steps = std::isfinite(angle) ? (angle / std::numbers::pi + 1) * size / 2 : 0;
    cell = std::clamp(static_cast<int>(steps), 0, size - 1);
    const double t = steps - cell;
    const double s = 1 - t;
    weights = {(1 + 2 * t) * s * s, t * s * s, (1 + 2 * s) * t * t, -s * t * t};
    slopes = {-6 * t * s, s * (1 - 3 * t), 6 * t * s, t * (1 - 3 * s)};
  }
};

}  // namespace

MapSurface::MapSurface(const CorrectionMap& map) : size_(map.size) {
  knots_ = {map.energies, spline_slopes(map.energies, size_, 1), spline_slopes(map.energies, size_, size_)};
  knots_[3] = spline_slopes(knots_[1], size_, size_);
}

MapSurface::Value MapSurface::at(double first, double second) const {
  const Hermite a(first, size_);
  const Hermite b(second, size_);
  const double steps_in_a_radian = size_ / (2 * std::numbers::pi);
  Value value{};
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 4; ++j) {
      const double knot = knots_[2 * (i % 2) + j % 2][(a.cell + i / 2) % size_ * size_ + (b.cell + j / 2) % size_];
      value.energy += knot * a.weights[i] * b.weights[j];
      value.by_first += knot * a.slopes[i] * b.weights[j] * steps_in_a_radian;
      value.by_second += knot * a.weights[i] * b.slopes[j] * steps_in_a_radian;
    }
  }
  return value;
}

}  // namespace druse::molecular
