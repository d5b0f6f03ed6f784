// E = integral of e(n, grad n), on the grid, where n includes the model cores.
// V = de/dn - div h, with the flux h = de/d(grad n).
#include "engines/dft/terms/local_density_table.hpp"
#include "engines/dft/terms/terms.hpp"

namespace druse {
namespace {

constexpr int points_for_a_thread = 2048;

class XcTerm final : public DensityTerm {
 public:
  XcTerm(const DensityBasis& basis, Functional functional, int spins, Team& team)
      : basis_(basis),
        kernel_(functional, spins),
        team_(team),
        spins_(spins),
        components_(kernel_.uses_gradient() ? 4 : 1),
        cores_(Eigen::ArrayXXd::Zero(basis.size(), basis.structure_factors.cols())) {
    for (int kind = 0; kind < basis.structure_factors.cols(); ++kind) {
      if (const auto& form = basis.cell.kinds[kind].species->core_density) cores_.col(kind) = basis.values_of(*form);
    }
  }

  void add(const Field& density, const Grid& grid, Field& potential, Derivatives* derivatives) const override {
    const Field with_core = density.colwise() + Eigen::VectorXcd(basis_.over_atoms(cores_) / spins_);
    // For each spin: the density and its gradient, which become de/dn and the flux.
    std::vector<Eigen::ArrayXd> values(static_cast<std::size_t>(spins_) * components_);
    team_.for_each(spins_ * components_, [&](int i) {
      values[i] = grid.values(derivative(with_core.col(i / components_), i % components_));
    });

    const int points = grid.size().prod();
    const XcKernel::Values local = at_distinct_points(values, grid.distinct_points);
    std::vector<Sums> sums(points / points_for_a_thread + 1);
    team_.for_pieces(points, points_for_a_thread, [&](int first, int end) {
      Sums& sum = sums[first / points_for_a_thread];
      sum = spins_ == 1 ? to_slopes<1>(local, grid, first, end, values) : to_slopes<2>(local, grid, first, end, values);
    });

    Field parts(basis_.size(), spins_ * components_);
    team_.for_each(spins_ * components_, [&](int i) {
      parts.col(i) = (i % components_ == 0 ? 1 : -1) *
                     derivative(grid.coefficients(std::exchange(values[i], {})), i % components_);
    });
    Field own(basis_.size(), spins_);
    for (int spin = 0; spin < spins_; ++spin)
      own.col(spin) = parts.middleCols(Eigen::Index{spin} * components_, components_).rowwise().sum();
    potential += own;
    if (derivatives == nullptr) return;

    const double point_volume = basis_.cell.volume / points;
    for (const Sums& sum : sums) {
      derivatives->energy += point_volume * sum.energy;
      derivatives->virial += point_volume * (sum.energy * Mat3::Identity() - sum.flux_by_gradient);
    }
    derivatives->virial -= basis_.integral(own, with_core) * Mat3::Identity();
    add_core_derivatives(own.rowwise().mean(), *derivatives);
  }

 private:
  struct Sums {
    double energy = 0;
    Mat3 flux_by_gradient = Mat3::Zero();
  };

  /// The function itself (0), or its derivative along x, y or z.
  [[nodiscard]] Eigen::VectorXcd derivative(const Eigen::VectorXcd& function, int component) const {
    if (component == 0) return function;
    return Complex(0, 1) * basis_.vectors.row(component - 1).transpose().cwiseProduct(function);
  }

  [[nodiscard]] Vec3 gradient_at(const std::vector<Eigen::ArrayXd>& values, int spin, int point) const {
    const Eigen::ArrayXd* own = &values[static_cast<std::size_t>(spin) * components_];
    return {own[1][point], own[2][point], own[3][point]};
  }

  [[nodiscard]] XcKernel::Values at_distinct_points(const std::vector<Eigen::ArrayXd>& values,
                                                    std::span<const int> points) const {
    if (components_ == 1 && spins_ == 1) return tabulated_local_density(values[0](points));
    const int count = static_cast<int>(points.size());
    const int products = kernel_.uses_gradient() ? 2 * spins_ - 1 : 0;
    XcKernel::Values all{Eigen::ArrayXd(count), Eigen::ArrayXXd(spins_, count), Eigen::ArrayXXd(products, count)};
    team_.for_pieces(count, points_for_a_thread, [&](int first, int end) {
      Eigen::ArrayXXd density(spins_, end - first);
      Eigen::ArrayXXd sigma(products, end - first);
      for (int i = 0; i < end - first; ++i) {
        const int point = points[first + i];
        for (int spin = 0; spin < spins_; ++spin)
          density(spin, i) = values[static_cast<std::size_t>(spin) * components_][point];
        for (int j = 0; j < products; ++j)
          sigma(j, i) = gradient_at(values, j / 2, point).dot(gradient_at(values, (j + 1) / 2, point));
      }
      const XcKernel::Values part = kernel_.at(density, sigma);
      all.energy.segment(first, end - first) = part.energy;
      all.by_density.middleCols(first, end - first) = part.by_density;
      all.by_sigma.middleCols(first, end - first) = part.by_sigma;
    });
    return all;
  }

  /// Replaces the density by de/dn, and its gradient by the flux.
  template <int Spins>
  Sums to_slopes(const XcKernel::Values& local, const Grid& grid, int first, int end,
                 std::vector<Eigen::ArrayXd>& values) const {
    Sums sums;
    for (int point = first; point < end; ++point) {
      const int orbit = grid.orbit_of_point[point];
      sums.energy += local.energy[orbit];
      for (int spin = 0; spin < Spins; ++spin)
        values[static_cast<std::size_t>(spin) * components_][point] = local.by_density(spin, orbit);
      if (components_ == 1) continue;
      const std::array gradients = {gradient_at(values, 0, point), gradient_at(values, Spins - 1, point)};
      for (int spin = 0; spin < Spins; ++spin) {
        Vec3 flux = 2 * local.by_sigma(2 * Eigen::Index{spin}, orbit) * gradients[spin];
        if constexpr (Spins == 2) flux += local.by_sigma(1, orbit) * gradients[1 - spin];
        sums.flux_by_gradient += flux * gradients[spin].transpose();
        for (int axis = 0; axis < 3; ++axis) values[spin * components_ + axis + 1][point] = flux[axis];
      }
    }
    return sums;
  }

  void add_core_derivatives(const Eigen::ArrayXcd& potential, Derivatives& derivatives) const {
    for (int kind = 0; kind < basis_.structure_factors.cols(); ++kind) {
      const auto& form = basis_.cell.kinds[kind].species->core_density;
      if (!form) continue;
      derivatives.by_structure_factor.col(kind).array() += cores_.col(kind) * potential;
      if (!derivatives.wants_virial) continue;
      derivatives.virial -= basis_.second_moment(
          basis_.slopes_of(*form) * (potential.conjugate() * basis_.structure_factors.col(kind).array()).real());
    }
  }

  const DensityBasis& basis_;
  XcKernel kernel_;
  Team& team_;
  int spins_, components_;
  Eigen::ArrayXXd cores_;  ///< by kind
};

}  // namespace

std::unique_ptr<DensityTerm> xc_term(const DensityBasis& basis, Functional functional, int spins, Team& team) {
  return std::make_unique<XcTerm>(basis, functional, spins, team);
}

}  // namespace druse
