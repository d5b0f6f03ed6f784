#include "engines/classical/mesh_window.hpp"

#include <cmath>
#include <numbers>

#include "base/algebra.hpp"

namespace druse {
namespace {

constexpr double beta = 18;  // the least aliasing, for a mesh that just holds the Gaussian's spectrum
constexpr double half_width = MeshWindow::width / 2.0;

double window(double x) { return std::cyl_bessel_i(0, beta * std::sqrt(1 - square(x / half_width))) / std::sinh(beta); }

/// By Newton's interpolation at Chebyshev nodes.
MeshWindow::Pieces fit_pieces() {
  constexpr int count = MeshWindow::degree + 1;
  MeshWindow::Pieces pieces{};
  std::array<double, count> nodes{};
  for (int i = 0; i < count; ++i) nodes[i] = std::cos(std::numbers::pi * (i + 0.5) / count) / 2;
  for (int point = 0; point < MeshWindow::width; ++point) {
    const auto c = [&](int i) -> double& { return pieces[i][point]; };
    for (int i = 0; i < count; ++i) c(i) = window(point + 0.5 - half_width - nodes[i]);
    for (int order = 1; order < count; ++order) {
      for (int i = count - 1; i >= order; --i) c(i) = (c(i) - c(i - 1)) / (nodes[i] - nodes[i - order]);
    }
    for (int node = count - 2; node >= 0; --node) {
      for (int i = node; i + 1 < count; ++i) c(i) -= nodes[node] * c(i + 1);
    }
  }
  return pieces;
}

}  // namespace

const MeshWindow::Pieces& MeshWindow::pieces() {
  static const Pieces fitted = fit_pieces();
  return fitted;
}

double MeshWindow::transform(double k) {
  const double root = std::sqrt(square(beta) - square(half_width * k));
  return width * std::sinh(root) / root / std::sinh(beta);
}

}  // namespace druse
