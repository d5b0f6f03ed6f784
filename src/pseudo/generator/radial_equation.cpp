#include "pseudo/generator/radial_equation.hpp"

#include <Eigen/LU>
#include <cmath>

#include "base/error.hpp"

namespace druse {
namespace {

constexpr double speed_of_light = 137.035999084;
constexpr double lowest_level = -6000;

int nodes_in(const Eigen::ArrayXd& u, int last) {
  return static_cast<int>((u.head(last) * u.segment(1, last) < 0).count());
}

}  // namespace

// By Adams and Moulton's implicit rule of fifth order in x = ln r. It starts on the solution that grows fastest in the
// direction of travel, and the other soon dies away.
Eigen::Array2Xd RadialEquation::integrate(double energy, int from, int to) const {
  const int direction = to > from ? 1 : -1;
  const double h = direction * LogGrid::step;
  const auto matrix_at = [&](int i) {
    const double kinetic = energy - potential_[i];
    const double twice_mass_r = (2 + kinetic / (speed_of_light * speed_of_light)) * grid_.r[i];
    return Eigen::Matrix2d{{1, twice_mass_r}, {l_ * (l_ + 1) / twice_mass_r - grid_.r[i] * kinetic, -1}};
  };
  const Eigen::Matrix2d start = matrix_at(from);
  const double rate = direction * std::sqrt(std::max(-start.determinant(), 0.0));
  Eigen::Vector2d y(1, (rate - 1) / start(0, 1));
  std::array<Eigen::Vector2d, 4> slopes;
  for (int back = 0; back < 4; ++back) slopes[back] = rate * std::exp(-back * h * rate) * y;

  Eigen::Array2Xd solution = Eigen::Array2Xd::Zero(2, grid_.size());
  solution.col(from) = y;
  for (int i = from + direction; i != to + direction; i += direction) {
    const Eigen::Matrix2d matrix = matrix_at(i);
    y += h / 720 * (646 * slopes[0] - 264 * slopes[1] + 106 * slopes[2] - 19 * slopes[3]);
    y = (Eigen::Matrix2d::Identity() - 251 * h / 720 * matrix).inverse() * y;
    slopes = {matrix * y, slopes[0], slopes[1], slopes[2]};
    solution.col(i) = y;
  }
  return solution;
}

Eigen::ArrayXd RadialEquation::outwards(double energy, double radius) const {
  const Eigen::ArrayXd u = integrate(energy, 0, grid_.index_of(radius)).row(0);
  return u / u.head(grid_.index_of(std::min(radius, 2.0))).abs().maxCoeff();
}

RadialEquation::State RadialEquation::bound_state(int nodes, double energy_guess) const {
  const Eigen::ArrayXd barrier = potential_ + l_ * (l_ + 1) / (2 * grid_.r.square());
  double low = lowest_level;
  double high = 2;
  double energy = energy_guess;
  for (int attempt = 0; attempt < 200; ++attempt) {
    int turning = grid_.size() - 20;
    while (turning > 20 && barrier[turning] > energy) --turning;
    const Eigen::Array2Xd inner = integrate(energy, 0, turning);
    const int found = turning == 20 ? -1 : nodes_in(inner.row(0), turning);
    double correction = found < nodes ? high - energy : low - energy;
    if (found == nodes) {
      int far = turning + 10;
      for (double decay = 0; far < grid_.size() - 1 && decay < 25; ++far)
        decay += LogGrid::step * grid_.r[far] * std::sqrt(2 * std::max(barrier[far] - energy, 0.0));
      Eigen::Array2Xd outer = integrate(energy, far, turning);
      outer *= inner(0, turning) / outer(0, turning);
      Eigen::ArrayXd u = inner.row(0) + outer.row(0);
      u[turning] /= 2;
      const double norm = grid_.integral(u.square());
      correction = u[turning] * (inner(1, turning) - outer(1, turning)) / norm;
      if (std::abs(correction) < 1e-11 * (1 + std::abs(energy))) return {energy + correction, u / std::sqrt(norm)};
    }
    (correction > 0 ? low : high) = energy;
    energy += correction;
    if (found != nodes || energy <= low || energy >= high) energy = std::sinh((std::asinh(low) + std::asinh(high)) / 2);
  }
  fail("no bound state with l = {} and {} nodes was found", l_, nodes);
}

double RadialEquation::level_in_box(int nodes, double radius) const {
  const int wall = grid_.index_of(radius);
  double low = -50;
  double high = 500;
  while (high - low > 1e-7) {
    const double energy = (low + high) / 2;
    const Eigen::ArrayXd u = integrate(energy, 0, wall + 4).row(0);
    const int found = nodes_in(u, wall) + (u[wall] * grid_.at(u, radius) < 0 ? 1 : 0);
    (found > nodes ? high : low) = energy;
  }
  return low;
}

}  // namespace druse
