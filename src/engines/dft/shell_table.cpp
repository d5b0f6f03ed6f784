#include "engines/dft/shell_table.hpp"

#include <algorithm>
#include <numeric>

#include "engines/dft/harmonics.hpp"

namespace druse {
namespace {

constexpr int waves_for_a_thread = 1024;

}  // namespace

ShellTable::ShellTable(const RadialGrid& grid, std::span<const Shell> shells, double highest_q) {
  for (const int parity : {0, 1}) {
    for (const Shell& shell : shells) {
      if (shell.l % 2 != parity) continue;
      shells_.emplace_back(shell.l, FormFactor(grid, shell, highest_q));
      weights_.insert(weights_.end(), 2 * shell.l + 1, shell.weight);
      top_l_ = std::max(top_l_, shell.l);
    }
    if (parity == 0) even_shapes_ = size();
  }
}

ProjectorSet ShellTable::on(const PlaneWaves& waves, double volume, const std::vector<Vec3>& positions,
                            Team& team) const {
  ProjectorSet set{positions, Eigen::MatrixXd(size(), waves.size()), even_shapes_,
                   Eigen::VectorXd::Map(weights_.data(), size())};
  const double normaliser = 1 / std::sqrt(volume);
  team.for_pieces(size() > 0 ? waves.size() : 0, waves_for_a_thread, [&](int first, int end) {
    std::array<double, square(highest_l + 1)> harmonics{};
    for (int wave = first; wave < end; ++wave) {
      const Vec3 q = waves.vector(wave);
      const double length = q.norm();
      solid_harmonics(q.x(), q.y(), q.z(), top_l_, harmonics);
      double* shape = &set.shapes(0, wave);
      for (const auto& [l, form] : shells_) {
        const double radial = normaliser * form.at(length).value;
        for (int m = 0; m <= 2 * l; ++m) *shape++ = radial * harmonics[l * l + m];
      }
    }
  });
  return set;
}

// A strain e takes q to (1 - e) q, and the volume to (1 + tr e) times itself.
Mat3 ShellTable::virial(const PlaneWaves& waves, double volume, const Eigen::MatrixXd& by_shape, Team& team) const {
  std::vector<Mat3> parts(waves.size() / waves_for_a_thread + 1, Mat3::Zero());
  team.for_pieces(size() > 0 ? waves.size() : 0, waves_for_a_thread, [&](int first, int end) {
    std::array<WithGradient, square(highest_l + 1)> harmonics{};
    Mat3 part = Mat3::Zero();
    for (int wave = first; wave < end; ++wave) {
      const Vec3 q = waves.vector(wave);
      const double length = q.norm();
      solid_harmonics<WithGradient>({q.x(), Vec3::UnitX()}, {q.y(), Vec3::UnitY()}, {q.z(), Vec3::UnitZ()}, top_l_,
                                    harmonics);
      const double* slope = &by_shape(0, wave);
      WithGradient total{0};
      for (const auto& [l, form] : shells_) {
        WithGradient angular{0};
        for (int m = 0; m <= 2 * l; ++m) angular = angular + harmonics[l * l + m] * *slope++;
        const auto radial = form.at(length);
        total = total + angular * WithGradient{radial.value, radial.slope * q};
      }
      part -= q * total.gradient.transpose() + total.value / 2 * Mat3::Identity();
    }
    parts[first / waves_for_a_thread] = part;
  });
  return std::accumulate(parts.begin(), parts.end(), Mat3(Mat3::Zero())) / std::sqrt(volume);
}

}  // namespace druse
