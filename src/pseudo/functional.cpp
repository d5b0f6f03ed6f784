#include "pseudo/functional.hpp"

#include <xc.h>
#include <xc_funcs.h>

#include "base/error.hpp"

namespace druse {
namespace {

constexpr std::array<std::array<int, 2>, 3> libxc_parts = {
    {{XC_LDA_X, XC_LDA_C_PZ}, {XC_GGA_X_PBE, XC_GGA_C_PBE}, {XC_GGA_X_PBE_SOL, XC_GGA_C_PBE_SOL}}};

/// Below this, a density is the noise of its Fourier series.
constexpr double least_density = 1e-10;

}  // namespace

XcKernel::XcKernel(Functional functional, int spins) : uses_gradient_(functional != Functional::lda) {
  for (const int id : libxc_parts[static_cast<int>(functional)]) {
    xc_func_type* part = xc_func_alloc();
    if (xc_func_init(part, id, spins == 2 ? XC_POLARIZED : XC_UNPOLARIZED) != 0) fail("libxc lacks functional {}", id);
    xc_func_set_dens_threshold(part, least_density);
    parts_.emplace_back(part, [](xc_func_type* done) {
      xc_func_end(done);
      xc_func_free(done);
    });
  }
}

XcKernel::Values XcKernel::at(const Eigen::ArrayXXd& density, const Eigen::ArrayXXd& sigma) const {
  const Eigen::Index points = density.cols();
  const Eigen::ArrayXXd positive = density.abs();
  Values total{Eigen::ArrayXd::Zero(points), Eigen::ArrayXXd::Zero(density.rows(), points),
               Eigen::ArrayXXd::Zero(sigma.rows(), points)};
  Values part = total;
  for (const auto& functional : parts_) {
    if (uses_gradient_) {
      xc_gga_exc_vxc(functional.get(), points, positive.data(), sigma.data(), part.energy.data(),
                     part.by_density.data(), part.by_sigma.data());
      total.by_sigma += part.by_sigma;
    } else {
      xc_lda_exc_vxc(functional.get(), points, positive.data(), part.energy.data(), part.by_density.data());
    }
    total.energy += part.energy;
    total.by_density += part.by_density;
  }
  // A Fourier series dips below zero where there is next to no density. The energy is continued there as an odd
  // function, since cutting it off would make the potential jump, and an SCF go round in circles.
  for (Eigen::Index point = 0; point < points; ++point) {
    total.energy[point] *= positive.col(point).sum();
    if (density.col(point).minCoeff() >= 0) continue;
    const double sign = density.col(point).sum() < 0 ? -1 : 1;
    total.energy[point] += 2 * ((sign * density.col(point)).min(0) * total.by_density.col(point)).sum();
    total.energy[point] *= sign;
    total.by_sigma.col(point) *= sign;
  }
  return total;
}

}  // namespace druse
