#pragma once

#include <vector>

#include "pseudo/pseudopotential.hpp"

namespace druse {

/// j_l(x) / x^l, given the sine and cosine of x.
double reduced_bessel(int l, double x, double sine, double cosine);

double spherical_bessel(int l, double x);

/// r j_l(q r), with a row for each r and a column for each q.
Eigen::MatrixXd bessel_table(int l, const Eigen::ArrayXd& radii, const Eigen::ArrayXd& wave_numbers);

/// g(q) = (4 pi / q^l) integral of r^2 f(r) j_l(q r) dr, as a table. The Fourier transform of f(r) Y_lm is then
/// (-i)^l g(q) q^l Y_lm(q), in which both factors are smooth at q = 0.
class FormFactor {
 public:
  struct Point {
    double value;
    double slope;  ///< (dg/dq) / q
  };

  FormFactor(const RadialGrid& grid, const Shell& shell, double highest_q);

  /// Of a density that is given as 4 pi r^2 n(r).
  static FormFactor of_density(const RadialGrid& grid, const Eigen::ArrayXd& density, double highest_q);

  [[nodiscard]] Point at(double q) const {
    const int interval = static_cast<int>(q * (1 / spacing));
    const double t = q * (1 / spacing) - interval;
    const auto& c = cubics_[interval];
    return {c[0] + t * (c[1] + t * (c[2] + t * c[3])),
            q > 0 ? (c[1] + t * (2 * c[2] + 3 * t * c[3])) / (spacing * q) : 0};
  }

 private:
  static constexpr double spacing = 0.04;

  std::vector<std::array<double, 4>> cubics_;
};

}  // namespace druse
