#include "pseudo/generator/pseudo_waves.hpp"

#include <numbers>

#include "base/error.hpp"
#include "base/matrices.hpp"
#include "pseudo/form_factor.hpp"

namespace druse {
namespace {

constexpr double tail_length = 5;

/// The sum of weight_i r j_l(q_i r), inside a radius.
Eigen::ArrayXd bessel_sum(const PseudoWave& wave, const Eigen::ArrayXd& weights, const Eigen::ArrayXd& radii) {
  const Eigen::ArrayXd sum = bessel_table(wave.l, radii.min(wave.radius), wave.wave_numbers) * weights.matrix();
  return (radii < wave.radius - 1e-9).select(sum, 0);
}

/// Every second one gives the first wave's logarithmic derivative at the radius; the others lie halfway between.
Eigen::ArrayXd wave_numbers_for(int l, const Recipe::Channel& channel, const Eigen::VectorXd& edge) {
  const auto mismatch = [&](double x) {
    const double slope = ((l + 1) * spherical_bessel(l, x) - x * spherical_bessel(l + 1, x)) / channel.radius;
    return slope * edge[0] - spherical_bessel(l, x) * edge[1];
  };
  std::vector<double> roots = {0};
  for (double x = 0.05; std::ssize(roots) <= channel.functions; x += 0.05) {
    double low = x;
    double high = x + 0.05;
    if (mismatch(low) * mismatch(high) > 0) continue;
    while (high - low > 1e-13) (mismatch(low) * mismatch((low + high) / 2) > 0 ? low : high) = (low + high) / 2;
    roots.insert(roots.end(), {(roots.back() + low) / 2, low});
  }
  return Eigen::ArrayXd::Map(&roots[1], channel.functions) / channel.radius;
}

/// The least of z^T M z + 2 g.z on a sphere. There (M - lambda) z = -g, with lambda below M's eigenvalues.
Eigen::VectorXd least_on_sphere(const Eigen::MatrixXd& matrix, const Eigen::VectorXd& gradient, double radius) {
  Eigen::MatrixXd modes = matrix;
  const Eigen::ArrayXd values = diagonalise_symmetric(modes);
  const Eigen::ArrayXd pulls = -modes.transpose() * gradient;
  const auto point_at = [&](double depth) -> Eigen::VectorXd { return pulls / (values - values[0] + depth); };
  double low = 1e-16;
  double high = 1e10;
  for (int step = 0; step < 80; ++step)
    (point_at(std::sqrt(low * high)).norm() > radius ? low : high) = std::sqrt(low * high);
  return modes * point_at(high).normalized() * radius;
}

/// The optimisation of one channel, on orthonormal combinations of the Bessel functions.
class WaveOptimiser {
 public:
  WaveOptimiser(const LogGrid& grid, int l, const Recipe::Channel& channel, const Eigen::ArrayXd& first)
      : grid_(grid),
        channel_(channel),
        wave_numbers_(wave_numbers_for(l, channel, grid.derivatives_at(first, channel.radius, 2))),
        tail_(96, channel.radius, channel.radius + tail_length),
        slow_(96, 0, channel.wave_number) {
    const Quadrature core(48, 0, channel.radius);
    const Eigen::MatrixXd samples =
        core.weights.sqrt().matrix().asDiagonal() * bessel_table(l, core.points, wave_numbers_);
    const int count = channel.functions;
    to_bessel_ = qr_factors_of(samples).inverse_r;
    const Eigen::MatrixXd basis = samples * to_bessel_;

    // u'' = (l (l + 1) / r^2 - q^2) u gives the higher derivatives at the radius from the first two.
    const double r = channel.radius;
    const double barrier = l * (l + 1) / (r * r);
    Eigen::MatrixXd edge(5, count);
    for (int i = 0; i < count; ++i) {
      const double q = wave_numbers_[i];
      const double u = r * spherical_bessel(l, q * r);
      const double slope = (l + 1) * u / r - q * r * spherical_bessel(l + 1, q * r);
      const double factor = barrier - q * q;
      edge.col(i) << u, slope, factor * u, factor * slope - 2 * barrier / r * u,
          (factor * factor + 6 * barrier / (r * r)) * u - 4 * barrier / r * slope;
    }
    edge_ = edge.topRows(channel.conditions) * to_bessel_;

    // The kinetic energy past q is all of it, less that up to q. The values at the radius are fixed, so the surface
    // term that would make the first part symmetric only adds a constant.
    const Eigen::MatrixXd kinetic =
        basis.transpose() * samples * (wave_numbers_.square() / 2).matrix().asDiagonal() * to_bessel_;
    const Eigen::VectorXd spectral = (slow_.weights / std::numbers::pi).sqrt() * slow_.points.square();
    slow_core_ = spectral.asDiagonal() * bessel_table(l, core.points, slow_.points).transpose() *
                 core.weights.sqrt().matrix().asDiagonal() * basis;
    slow_tail_ = spectral.asDiagonal() * bessel_table(l, tail_.points, slow_.points).transpose() *
                 tail_.weights.matrix().asDiagonal();
    residual_ = (kinetic + kinetic.transpose()) / 2 - slow_core_.transpose() * slow_core_;
  }

  void fit(PseudoWave& wave) {
    const int earlier = static_cast<int>(done_.size());
    Eigen::MatrixXd conditions(channel_.conditions + earlier, channel_.functions);
    Eigen::VectorXd targets(conditions.rows());
    conditions.topRows(channel_.conditions) = edge_;
    targets.head(channel_.conditions) = grid_.derivatives_at(wave.all_electron, channel_.radius, channel_.conditions);
    for (int i = 0; i < earlier; ++i) {
      conditions.row(channel_.conditions + i) = done_[i].first;
      targets[channel_.conditions + i] = inside(done_[i].second * wave.all_electron);
    }
    const auto [rotation, inverse_r] = qr_factors_of(conditions.transpose());
    const Eigen::VectorXd fixed = rotation.leftCols(targets.size()) * (inverse_r.transpose() * targets);
    const Eigen::MatrixXd free = rotation.rightCols(channel_.functions - targets.size());
    const double norm_left = inside(wave.all_electron.square()) - fixed.squaredNorm();
    if (!(norm_left > 0))
      fail("the wave with l = {} at {:.3f} Ha cannot keep its norm; try another radius or energy", wave.l, wave.energy);

    // Far tails add nothing to short waves, so they are faded out; unbound ones would never end.
    const Eigen::ArrayXd tail = grid_.at(wave.all_electron, tail_.points) *
                                (-(2.2 * (tail_.points - channel_.radius) / tail_length).pow(4)).exp();
    const Eigen::VectorXd gradient = residual_ * fixed - slow_core_.transpose() * (slow_tail_ * tail.matrix());
    const Eigen::VectorXd best = fixed + free * least_on_sphere(free.transpose() * residual_ * free,
                                                                free.transpose() * gradient, std::sqrt(norm_left));
    done_.emplace_back(best, wave.all_electron);
    wave.wave_numbers = wave_numbers_;
    wave.coefficients = to_bessel_ * best;
  }

 private:
  [[nodiscard]] double inside(const Eigen::ArrayXd& f) const {
    const Quadrature logs(128, std::log(grid_.r[0]), std::log(channel_.radius));
    return (logs.weights * logs.points.exp() * grid_.at(f, logs.points.exp())).sum();
  }

  const LogGrid& grid_;
  Recipe::Channel channel_;
  Eigen::ArrayXd wave_numbers_;
  Quadrature tail_, slow_;
  Eigen::MatrixXd to_bessel_, edge_, slow_core_, slow_tail_, residual_;
  std::vector<std::pair<Eigen::VectorXd, Eigen::ArrayXd>> done_;
};

}  // namespace

Eigen::ArrayXd PseudoWave::at(const LogGrid& grid, const Eigen::ArrayXd& radii) const {
  return (radii < radius - 1e-9).select(bessel_sum(*this, coefficients, radii), grid.at(all_electron, radii));
}

Eigen::ArrayXd PseudoWave::potential_term(const Eigen::ArrayXd& radii) const {
  return bessel_sum(*this, coefficients * (energy - wave_numbers.square() / 2), radii);
}

std::vector<PseudoWave> optimised_waves(const Atom& atom, int l, const Recipe::Channel& channel) {
  std::vector<PseudoWave> waves;
  for (const Atom::Orbital& orbital : atom.orbitals) {
    if (orbital.is_valence && orbital.l == l)
      waves.push_back({l, channel.radius, orbital.energy, orbital.electrons, {}, {}, orbital.u});
  }
  const auto add_scattering = [&](double energy) {
    waves.push_back(
        {l, channel.radius, energy, 0, {}, {}, atom.equation(l).outwards(energy, channel.radius + tail_length + 1)});
  };
  if (waves.empty()) add_scattering(channel.energy);
  if (waves.size() == 1 && channel.rise > 0) add_scattering(waves[0].energy + channel.rise);
  WaveOptimiser optimiser(atom.grid, l, channel, waves[0].all_electron);
  for (PseudoWave& wave : waves) optimiser.fit(wave);
  return waves;
}

}  // namespace druse
