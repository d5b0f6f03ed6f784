#include "engines/molecular/mesh/mesh.hpp"

#include <complex>
#include <numbers>

#include "base/error.hpp"

namespace druse::molecular {
namespace {

constexpr double most_mesh_points = 1.5e9;

bool has_small_factors(int size) {
  for (const int factor : radices) {
    while (factor > 1 && size % factor == 0) size /= factor;
  }
  return size == 1;
}

int usual_mesh_size(int least) {
  for (const int size : {6, 8, 10, 12, 14, 16, 20, 24, 25, 28, 32, 36, 40, 42, 44}) {
    if (size >= least) return size;
  }
  for (int scale = 1;; scale *= 2) {
    for (const int base : {48, 50, 52, 54, 56, 60, 64, 70, 72, 75, 80, 81, 84}) {
      const int size = scale * base;
      if (size >= least && size % 4 == 0 && size != 140) return size;
    }
  }
}

/// From M_n(u) = (u M_(n-1)(u) + (n - u) M_(n-1)(u - 1)) / (n - 1), where point k has u = t + n - 1 - k.
Splines splines_of_order(int order) {
  Eigen::MatrixXd weights = Eigen::MatrixXd::Zero(order + 1, order + 1);  // by power + 1, and by point + 1
  weights(1, 1) = 1;
  for (int n = 2; n <= order; ++n) {
    const Eigen::MatrixXd lower = weights;
    for (int k = 0; k < n; ++k) {
      for (int p = 1; p <= n; ++p) {
        weights(p, k + 1) =
            ((n - 1 - k) * lower(p, k) + lower(p - 1, k) + (k + 1) * lower(p, k + 1) - lower(p - 1, k + 1)) / (n - 1);
      }
    }
  }
  Splines splines;
  for (int k = 0; k < order; ++k) {
    for (int p = 0; p < order; ++p) {
      splines.weights[p][k] = static_cast<float>(weights(p + 1, k + 1));
      if (p > 0) splines.slopes[p - 1][k] = static_cast<float>(p * weights(p + 1, k + 1));
    }
  }
  return splines;
}

/// 1 / |b(m)|^2. Where a spline of odd order has none, its neighbours' stands in.
AlignedVector<float> inverse_moduli_of(const Splines& splines, int order, int size) {
  AlignedVector<float> inverses(padded(size));
  for (int m = 0; m < size; ++m) {
    std::complex<double> sum = 0;
    for (int k = 0; k < order; ++k)
      sum += double{splines.weights[0][k]} * std::polar(1.0, 2 * std::numbers::pi * m * k / size);
    inverses[m] = order % 2 == 1 && 2 * m == size ? inverses[m - 1] : static_cast<float>(1 / std::norm(sum));
  }
  return inverses;
}

MeshState mesh_state_for(const Nonbonded& nonbonded, const IntVec3& size, int pieces) {
  MeshState state{{size, nonbonded.mesh_order},
                  splines_of_order(nonbonded.mesh_order),
                  {LinePlan<float>(size.x()), LinePlan<float>(size.y()), LinePlan<float>(size.z())}};
  state.beta = nonbonded.ewald_coefficient();
  state.coulomb_factor = coulomb_constant / nonbonded.permittivity;
  for (int axis = 0; axis < 3; ++axis) {
    const int points = size[axis];
    state.inverse_moduli[axis] = inverse_moduli_of(state.splines, nonbonded.mesh_order, points);
    state.frequencies[axis].resize(padded(points));
    for (int m = 0; m < points; ++m) state.frequencies[axis][m] = static_cast<float>(2 * m < points ? m : m - points);
  }
  const std::size_t values = state.layout.plane * state.layout.planes() + widest_vector;
  for (int piece = 0; piece < pieces; ++piece) {
    state.charges.push_back({{static_cast<float*>(std::calloc(values, sizeof(float))), &std::free},
                             std::vector<std::uint8_t>(size.z()),
                             std::vector<std::uint8_t>(state.layout.planes())});
    if (!state.charges.back().values) throw std::bad_alloc();
  }
  state.potential.resize(values);
  state.influence.resize(std::size_t{1} * (size.z() / 2 + 1) * padded(size.y()) * padded(size.x()));
  state.spectrum.resize(2 * (state.influence.size() + std::size_t{1} * (size.z() / 2 + 1) * padded(size.x())));
  return state;
}

}  // namespace

IntVec3 mesh_size_for(const Nonbonded& nonbonded, const Mat3& box) {
  const Vec3 spaced = (box.colwise().norm() / nonbonded.mesh_spacing + Eigen::RowVector3d::Constant(0.999)).transpose();
  const Vec3 wanted = (nonbonded.mesh_size.array() > 0).select(nonbonded.mesh_size.cast<double>(), spaced);
  if (wanted.cwiseMax(widest_vector).prod() > most_mesh_points || wanted.maxCoeff() > 1e4)
    fail("the mesh would have {:.0f} x {:.0f} x {:.0f} points, which is too many; raise fourierspacing", wanted.x(),
         wanted.y(), wanted.z());
  IntVec3 size = wanted.cast<int>().cwiseMax(2 * (nonbonded.mesh_order - 1));
  for (int axis = 0; axis < 3; ++axis) {
    if (nonbonded.mesh_size[axis] <= 0) size[axis] = usual_mesh_size(size[axis]);
    while (!has_small_factors(size[axis])) ++size[axis];
  }
  return size;
}

MeshLayout::MeshLayout(const IntVec3& points, int spline_order)
    : size(points),
      order(spline_order),
      row(padded(points.x() + padded(order, 4) - 1)),
      // An odd count of cache lines keeps the planes on different sets.
      plane((row * (points.y() + order - 1) / widest_vector | 1) * widest_vector) {}

Mesh::Mesh(const Nonbonded& nonbonded, const Mat3& box, double total_charge, Team& team)
    : state_(mesh_state_for(nonbonded, mesh_size_for(nonbonded, box), team.size())),
      total_charge_(total_charge),
      team_(team) {}

void Mesh::set_box(const Mat3& box) {
  if (box == state_.box) return;
  state_.box = box;
  state_.reciprocal = box.inverse().cast<float>();
  state_.has_influence = false;
}

void Mesh::solve(Detail detail, Tally& tally) {
  for (ChargeMesh& charges : state_.charges) {
    std::ranges::fill(charges.is_used, 0);
    for (int z = 0; z < size().z(); ++z) {
      if (std::exchange(charges.has_atoms[z], 0) != 0) std::fill_n(&charges.is_used[z], state_.layout.order, 1);
    }
  }
  convolve(state_, team_, detail == Detail::forces ? nullptr : &tally);
  state_.has_influence = true;
}

void Mesh::add_background(Tally& tally) const {
  const double background =
      -std::numbers::pi * state_.coulomb_factor * square(total_charge_ / state_.beta) / (2 * state_.box.determinant());
  tally.energies[Term::reciprocal] += background;
  tally.virial += background * Mat3::Identity();
}

}  // namespace druse::molecular
