#include "pseudo/form_factor.hpp"

#include <cmath>
#include <numbers>
#include <utility>

namespace druse {

double reduced_bessel(int l, double x, double sine, double cosine) {
  if (x < 0.25 + 0.25 * l) {
    double series = 1;
    for (int n = 7; n > 0; --n) series = 1 - series * x * x / (2 * n * (2 * (l + n) + 1));
    for (int n = 1; n <= l; ++n) series /= 2 * n + 1;
    return series;
  }
  const double inverse = 1 / x;
  double lower = cosine;
  double value = sine * inverse;
  for (int n = 0; n < l; ++n) lower = std::exchange(value, ((2 * n + 1) * value - lower) * inverse * inverse);
  return value;
}

double spherical_bessel(int l, double x) {
  double value = reduced_bessel(l, x, std::sin(x), std::cos(x));
  for (int n = 0; n < l; ++n) value *= x;
  return value;
}

Eigen::MatrixXd bessel_table(int l, const Eigen::ArrayXd& radii, const Eigen::ArrayXd& wave_numbers) {
  return Eigen::MatrixXd::NullaryExpr(radii.size(), wave_numbers.size(), [&](Eigen::Index i, Eigen::Index j) {
    return radii[i] * spherical_bessel(l, wave_numbers[j] * radii[i]);
  });
}

FormFactor::FormFactor(const RadialGrid& grid, const Shell& shell, double highest_q) {
  const int intervals = static_cast<int>(highest_q / spacing) + 2;
  const Eigen::ArrayXd terms = 4 * std::numbers::pi * grid.weights * shell.r_times_f * grid.r.pow(shell.l + 1);
  Eigen::Index points = terms.size();
  for (const double negligible = 1e-14 * terms.abs().maxCoeff();
       points > 0 && std::abs(terms[points - 1]) <= negligible;)
    --points;

  const Eigen::ArrayXd step_cosine = (spacing * grid.r.head(points)).cos();
  const Eigen::ArrayXd step_sine = (spacing * grid.r.head(points)).sin();
  Eigen::ArrayXd cosine = Eigen::ArrayXd::Ones(points);
  Eigen::ArrayXd sine = Eigen::ArrayXd::Zero(points);
  std::vector<double> values(intervals + 3);
  for (int node = 0; node < std::ssize(values); ++node) {
    double sum = 0;
    for (int i = 0; i < points; ++i) {
      sum += terms[i] * reduced_bessel(shell.l, node * spacing * grid.r[i], sine[i], cosine[i]);
      sine[i] = sine[i] * step_cosine[i] +
                step_sine[i] * std::exchange(cosine[i], cosine[i] * step_cosine[i] - sine[i] * step_sine[i]);
    }
    values[node] = sum;
  }

  // Hermite cubics with five-point slopes; g is even.
  const auto value = [&](int node) { return values[std::abs(node)]; };
  const auto slope = [&](int node) {
    return (8 * (value(node + 1) - value(node - 1)) - value(node + 2) + value(node - 2)) / 12;
  };
  for (int node = 0; node < intervals; ++node) {
    const double rise = value(node + 1) - value(node);
    const double start = node == 0 ? 0 : slope(node);
    cubics_.push_back({value(node), start, 3 * rise - 2 * start - slope(node + 1), start + slope(node + 1) - 2 * rise});
  }
}

FormFactor FormFactor::of_density(const RadialGrid& grid, const Eigen::ArrayXd& density, double highest_q) {
  return {grid, {0, (grid.r > 0).select(density / (4 * std::numbers::pi * grid.r), 0), 0}, highest_q};
}

}  // namespace druse
