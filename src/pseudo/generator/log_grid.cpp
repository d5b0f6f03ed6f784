#include "pseudo/generator/log_grid.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include "base/matrices.hpp"

namespace druse {

LogGrid::LogGrid(int nuclear_charge) {
  constexpr double outermost = 60;
  const double innermost = 1e-4 / nuclear_charge;
  const int count = static_cast<int>(std::log(outermost / innermost) / step);
  r = innermost * (step * Eigen::ArrayXd::LinSpaced(count, 0, count - 1)).exp();
}

int LogGrid::index_of(double radius) const {
  return std::clamp(static_cast<int>(std::log(std::max(radius, r[0]) / r[0]) / step), 0, size() - 1);
}

Eigen::ArrayXd LogGrid::derivative(const Eigen::ArrayXd& f) const {
  const int inner = size() - 4;
  Eigen::ArrayXd slope(size());
  slope.segment(2, inner) =
      (8 * (f.segment(3, inner) - f.segment(1, inner)) - f.tail(inner) + f.head(inner)) / (12 * step);
  for (int i = 1; i >= 0; --i) {
    slope[i] = 2 * slope[i + 1] - slope[i + 2];
    slope[size() - 1 - i] = 0;
  }
  return slope / r;
}

double LogGrid::at(const Eigen::ArrayXd& f, double radius) const {
  constexpr int points = 6;
  const int first = std::clamp(index_of(radius) - points / 2 + 1, 0, size() - points);
  const double place = std::log(std::max(radius, r[0]) / r[first]) / step;
  double value = 0;
  for (int i = 0; i < points; ++i) {
    double weight = 1;
    for (int j = 0; j < points; ++j) weight *= j == i ? 1 : (place - j) / (i - j);
    value += weight * f[first + i];
  }
  return value;
}

Eigen::ArrayXd LogGrid::at(const Eigen::ArrayXd& f, const Eigen::ArrayXd& radii) const {
  return radii.unaryExpr([&](double radius) { return at(f, radius); });
}

Eigen::VectorXd LogGrid::derivatives_at(const Eigen::ArrayXd& f, double radius, int count) const {
  constexpr int points = 16;
  constexpr int degree = 7;
  const int first = index_of(radius) - points / 2 + 1;
  const double width = radius * step * points / 2;
  Eigen::MatrixXd powers(points, degree + 1);
  for (int power = 0; power <= degree; ++power)
    powers.col(power) = ((r.segment(first, points) - radius) / width).pow(power);
  Eigen::VectorXd derivatives = least_squares(powers, f.segment(first, points)).head(count);
  for (int order = 1; order < count; ++order) derivatives.tail(count - order) *= order / width;
  return derivatives;
}

Eigen::ArrayXd LogGrid::running_integral(const Eigen::ArrayXd& f) const {
  const Eigen::ArrayXd terms = step * f * r;
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(size());
  for (int i = 1; i < size(); ++i)
    sums[i] = sums[i - 1] +
              (13 * (terms[i - 1] + terms[i]) - terms[std::max(i - 2, 0)] - terms[std::min(i + 1, size() - 1)]) / 24;
  return sums;
}

Eigen::ArrayXd LogGrid::hartree_potential(const Eigen::ArrayXd& density) const {
  const Eigen::ArrayXd from_inside = running_integral(density / r);
  return running_integral(density) / r + from_inside[size() - 1] - from_inside;
}

LogGrid::Xc LogGrid::xc(const XcKernel& kernel, const Eigen::ArrayXd& density) const {
  const Eigen::ArrayXd area = 4 * std::numbers::pi * r.square();
  const Eigen::ArrayXd n = density / area;
  const Eigen::ArrayXd slope = derivative(n);
  const XcKernel::Values values = kernel.at(n.transpose(), slope.square().transpose());
  const Eigen::ArrayXd flux = 2 * values.by_sigma.row(0).transpose() * slope;
  return {integral(area * values.energy), values.by_density.row(0).transpose() - derivative(area * flux) / area};
}

Quadrature::Quadrature(int count, double from, double to) : points(count), weights(count) {
  for (int i = 0; i < count; ++i) {
    double x = -std::cos(std::numbers::pi * (i + 0.75) / (count + 0.5));
    double slope = 0;
    for (int newton = 0; newton < 5; ++newton) {
      double lower = 1;
      double legendre = x;
      for (int n = 2; n <= count; ++n)
        lower = std::exchange(legendre, ((2 * n - 1) * x * legendre - (n - 1) * lower) / n);
      slope = count * (x * legendre - lower) / (x * x - 1);
      x -= legendre / slope;
    }
    points[i] = std::lerp(from, to, (x + 1) / 2);
    weights[i] = (to - from) / ((1 - x * x) * slope * slope);
  }
}

}  // namespace druse
