#include "engines/dft/terms/local_density_table.hpp"

#include <bit>

#include "base/algebra.hpp"

namespace druse {
namespace {

// The bits of a double, down to the sixth of its mantissa, number the intervals.
constexpr unsigned bits_within_interval = 46;
constexpr double lowest_tabulated = 0x1p-33;
constexpr double highest_tabulated = 0x1p12;

constexpr std::uint64_t interval_of(double density) {
  return (std::bit_cast<std::uint64_t>(density) - std::bit_cast<std::uint64_t>(lowest_tabulated)) >>
         bits_within_interval;
}

double start_of_interval(std::uint64_t interval) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(lowest_tabulated) + (interval << bits_within_interval));
}

/// For each interval: the energy and the potential, by powers of the distance from its start.
std::vector<Eigen::Array<double, 2, 4>> local_density_cubics() {
  const XcKernel kernel(Functional::lda, 1);
  const Eigen::Array4d nodes(0.038, 0.309, 0.691, 0.962);  // Chebyshev's
  Eigen::Matrix4d powers;
  powers << Eigen::Array4d::Ones(), nodes, nodes.square(), nodes.cube();
  const Eigen::Matrix4d fit = powers.inverse();
  std::vector<Eigen::Array<double, 2, 4>> cubics(interval_of(highest_tabulated) + 1);
  const auto width_of = [](std::size_t i) { return start_of_interval(i + 1) - start_of_interval(i); };
  Eigen::ArrayXXd densities(1, 4 * cubics.size());
  for (std::size_t i = 0; i < cubics.size(); ++i)
    Eigen::Array4d::Map(densities.data() + 4 * i) = start_of_interval(i) + width_of(i) * nodes;
  const XcKernel::Values values = kernel.at(densities, Eigen::ArrayXXd(0, densities.cols()));
  for (std::size_t i = 0; i < cubics.size(); ++i) {
    const double width = width_of(i);
    const Eigen::Array4d scale(1, width, square(width), width * square(width));
    cubics[i].row(0) = (fit * Eigen::Vector4d::Map(values.energy.data() + 4 * i)).array() / scale;
    cubics[i].row(1) = (fit * Eigen::Vector4d::Map(values.by_density.data() + 4 * i)).array() / scale;
  }
  return cubics;
}

}  // namespace

XcKernel::Values tabulated_local_density(const Eigen::ArrayXd& density) {
  static const auto cubics = local_density_cubics();
  XcKernel::Values values{Eigen::ArrayXd::Zero(density.size()), Eigen::ArrayXXd::Zero(1, density.size()), {}};
  for (Eigen::Index point = 0; point < density.size(); ++point) {
    const double size = std::abs(density[point]);
    if (size < lowest_tabulated) continue;
    const std::uint64_t interval = std::min(interval_of(size), interval_of(highest_tabulated));
    const double x = size - start_of_interval(interval);
    const auto& cubic = cubics[interval];
    const Eigen::Array2d both = cubic.col(0) + x * (cubic.col(1) + x * (cubic.col(2) + x * cubic.col(3)));
    values.energy[point] = density[point] < 0 ? -both[0] : both[0];
    values.by_density(0, point) = both[1];
  }
  return values;
}

}  // namespace druse
