// Charges are spread on the mesh, convolved there with the screened Coulomb potential, and read back. The eight points
// of the window along z go in the vector lanes; rows have spare room, so that z needs no wrapping.
#include "engines/classical/mesh_ewald.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/error.hpp"
#include "crystal/lattice.hpp"
#include "engines/classical/mesh_window.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/classical/mesh_ewald.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::HWY_NAMESPACE {
namespace {

constexpr int order = MeshWindow::width;
constexpr int width = lanes<double>;

/// The mesh points that one atom touches, and its weights there.
struct Stencil {
  using Points = std::array<double, order>;
  std::array<Points, 3> weights, slopes;
  std::array<std::ptrdiff_t, order> planes, rows;

  HWY_INLINE Stencil(const Vec3& on_mesh, const RealTransform& mesh) {
    const MeshWindow::Pieces& pieces = MeshWindow::pieces();
    const IntVec3 first = on_mesh.cast<int>();
    for (int axis = 0; axis < 3; ++axis) {
      const auto t = all<double>(on_mesh[axis] - first[axis] - 0.5);
      for (int point = 0; point < order; point += width) {
        auto weight = load(&pieces[MeshWindow::degree][point]);
        auto slope = all<double>(0);
#pragma GCC unroll 16
        for (int power = MeshWindow::degree - 1; power >= 0; --power) {
          slope = slope * t + weight;
          weight = weight * t + load(&pieces[power][point]);
        }
        store(weight, &weights[axis][point]);
        store(slope, &slopes[axis][point]);
      }
    }
    const auto wrap = [&](int index, int axis) -> std::ptrdiff_t {
      return index < mesh.size()[axis] ? index : index - mesh.size()[axis];
    };
    for (int point = 0; point < order; ++point) {
      planes[point] = wrap(first.x() + point, 0) * mesh.size().y() * mesh.row_length();
      rows[point] = wrap(first.y() + point, 1) * mesh.row_length() + first.z();
    }
  }
};

void spread(const MeshEwald::Problem& problem, RealTransform& mesh) {
  std::ranges::fill(mesh.values(), 0);
  double* HWY_RESTRICT values = mesh.values().data();
  for (std::size_t atom = 0; atom < problem.on_mesh.size(); ++atom) {
    const Stencil stencil(problem.on_mesh[atom], mesh);
    for (int z = 0; z < order; z += width) {
      for (int x = 0; x < order; ++x) {
        const auto along_z = all<double>(problem.charges[atom] * stencil.weights[0][x]) * load(&stencil.weights[2][z]);
#pragma GCC unroll 8
        for (int y = 0; y < order; ++y)
          add_to(values + stencil.planes[x] + stencil.rows[y] + z, all<double>(stencil.weights[1][y]) * along_z);
      }
    }
  }
  for (std::size_t row = 0; row < mesh.values().size(); row += mesh.row_length()) {
    for (int z = 0; z < order; z += width) add_to(values + row + z, load(values + row + mesh.size().z() + z));
  }
}

/// Multiplies by (4 pi / V) exp(-k^2 / 4 alpha^2) / k^2, corrected for the window, and sums energy and stress.
void convolve(const MeshEwald::Problem& problem, RealTransform& mesh, ForceSums& sums) {
  const Mat3 reciprocal = 2 * std::numbers::pi * problem.lattice.inverse().transpose();
  const double prefactor = 4 * std::numbers::pi / std::abs(problem.lattice.determinant());
  const IntVec3 size = mesh.size();
  const auto damping = all<double>(0.25 / square(problem.alpha));
  const auto step = all3(Quad<double>{reciprocal(0, 2), reciprocal(1, 2), reciprocal(2, 2), 0});
  auto energy = all<double>(0);
  auto virial = zero_outer<double>();
  double* row = mesh.values().data();
  for (int x = 0; x < size.x(); ++x) {
    for (int y = 0; y < size.y(); ++y, row += mesh.row_length()) {
      const Vec3 start = reciprocal * Vec3(2 * x > size.x() ? x - size.x() : x, 2 * y > size.y() ? y - size.y() : y, 0);
      const auto row_factor =
          all<double>(prefactor * problem.window_corrections[0][x] * problem.window_corrections[1][y]);
      for (int z = 0; 2 * z <= size.z(); z += width) {
        const auto l = hn::Iota(Tag<double>(), z);
        const auto k = all3(Quad<double>{start.x(), start.y(), start.z(), 0}) + l * step;
        const auto k2 = dot(k, k);
        const auto inverse = hn::IfThenElseZero(k2 > all<double>(0), all<double>(1) / k2);
        const auto factor = row_factor * load(&problem.window_corrections[2][z]) * inverse * exp(hn::Neg(damping) * k2);
        Pack<double> re;
        Pack<double> im;
        hn::LoadInterleaved2(Tag<double>(), row + 2 * z, re, im);
        hn::StoreInterleaved2(factor * re, factor * im, Tag<double>(), row + 2 * z);
        // Each coefficient with l > 0 also stands for its mirror image.
        const auto term = hn::IfThenElse(l > all<double>(0), factor, all<double>(0.5) * factor) * (re * re + im * im);
        energy += term;
        add_outer(virial, (all<double>(2) * term * (inverse + damping)) * k, k);
      }
    }
  }
  sums.add_inverse_to_volume(sum(energy));
  flush(virial, sums.strain_derivative);
}

void gather(const MeshEwald::Problem& problem, RealTransform& mesh, ForceSums& sums) {
  double* HWY_RESTRICT values = mesh.values().data();
  for (std::size_t row = 0; row < mesh.values().size(); row += mesh.row_length()) {
    std::copy_n(values + row, order, values + row + mesh.size().z());
  }
  const Mat3 to_cartesian = problem.lattice.inverse().transpose() * mesh.size().cast<double>().asDiagonal();
  for (std::size_t atom = 0; atom < problem.on_mesh.size(); ++atom) {
    const Stencil stencil(problem.on_mesh[atom], mesh);
    auto gradient = zero3<double>();
    for (int z = 0; z < order; z += width) {
      auto partial = zero3<double>();
      for (int x = 0; x < order; ++x) {
        auto potential = all<double>(0);
        auto slope_y = all<double>(0);
#pragma GCC unroll 8
        for (int y = 0; y < order; ++y) {
          const auto value = load(values + stencil.planes[x] + stencil.rows[y] + z);
          potential += all<double>(stencil.weights[1][y]) * value;
          slope_y += all<double>(stencil.slopes[1][y]) * value;
        }
        const auto weight_x = all<double>(stencil.weights[0][x]);
        partial = partial + Pack3<double>{all<double>(stencil.slopes[0][x]) * potential, weight_x * slope_y,
                                          weight_x * potential};
      }
      const auto weight_z = load(&stencil.weights[2][z]);
      gradient =
          gradient + Pack3<double>{weight_z * partial.x, weight_z * partial.y, load(&stencil.slopes[2][z]) * partial.z};
    }
    const Vec3 force =
        -problem.charges[atom] * (to_cartesian * Vec3(sum(gradient.x), sum(gradient.y), sum(gradient.z)));
    Quad<double>& total = sums.forces<double>()[atom];
    total = {total.x + force.x(), total.y + force.y(), total.z + force.z(), 0};
  }
}

}  // namespace

void mesh_ewald(const MeshEwald::Problem& problem, RealTransform& mesh, ForceSums& sums) {
  spread(problem, mesh);
  Team alone(1);
  mesh.to_coefficients(alone);
  convolve(problem, mesh, sums);
  mesh.to_values(alone);
  gather(problem, mesh, sums);
}

}  // namespace druse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace druse {

HWY_EXPORT(mesh_ewald);

void MeshEwald::choose_mesh(const Mat3& lattice, double spacing) {
  spacing_ = spacing;
  change_ = reducing_change(lattice);
  inverse_chosen_lattice_ = lattice.inverse();
  const Vec3 wanted =
      ((lattice * change_).colwise().norm() / (2 * spacing)).array().ceil().max(MeshWindow::width / 2.0);
  if (wanted.prod() > 1e8) fail("the cell is too large for the Coulomb sum's mesh");
  const IntVec3 size = 2 * wanted.cast<int>().unaryExpr(&smooth_size);
  if (mesh_ && mesh_->size() == size) return;
  mesh_ = std::make_unique<RealTransform>(size, widest_vector);
  for (int axis = 0; axis < 3; ++axis) {
    // The highest frequency has no sign, and is left out.
    auto& corrections = problem_.window_corrections[axis];
    corrections.assign(size[axis] + widest_vector, 0);
    for (int m = 0; 2 * m < size[axis]; ++m) {
      corrections[m] = 1 / square(MeshWindow::transform(2 * std::numbers::pi * m / size[axis]));
      if (axis < 2 && m > 0) corrections[size[axis] - m] = corrections[m];
    }
  }
}

void MeshEwald::add(const Structure& structure, std::span<const double> charges, double alpha, double spacing,
                    ForceSums& sums) {
  const Stretch stretch = spacing == spacing_ ? stretch_between(inverse_chosen_lattice_, structure.lattice) : Stretch{};
  const bool still_serves = stretch.least > 0.9 && stretch.most < 1.02;
  if (!still_serves) choose_mesh(structure.lattice, spacing);
  problem_.lattice = structure.lattice * change_;
  problem_.alpha = alpha;
  problem_.charges = charges;
  problem_.on_mesh.clear();
  const Mat3 to_reduced = change_.inverse();
  const Vec3 steps = mesh_->size().cast<double>() * (1 - 1e-15);
  for (const Vec3& position : structure.fractional)
    problem_.on_mesh.emplace_back(wrapped(to_reduced * position).cwiseProduct(steps));
  HWY_DYNAMIC_DISPATCH(mesh_ewald)(problem_, *mesh_, sums);
}

}  // namespace druse
#endif
