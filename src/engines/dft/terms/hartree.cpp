// E = (volume / 2) sum_G 4 pi |n(G)|^2 / G^2, without G = 0.
#include <numbers>

#include "engines/dft/terms/terms.hpp"

namespace druse {
namespace {

class HartreeTerm final : public DensityTerm {
 public:
  explicit HartreeTerm(const DensityBasis& basis) : basis_(basis) {}

  void add(const Field& density, const Grid& /*grid*/, Field& potential, Derivatives* derivatives) const override {
    const Eigen::VectorXcd total = density.rowwise().sum();
    const Eigen::VectorXcd own = basis_.coulomb * total.array();
    potential.colwise() += own;
    if (derivatives == nullptr || !derivatives->wants_virial) return;
    const double energy = basis_.integral(own, total) / 2;
    derivatives->energy += energy;
    derivatives->virial +=
        basis_.cell.volume / (4 * std::numbers::pi) * basis_.second_moment(own.cwiseAbs2()) - energy * Mat3::Identity();
  }

 private:
  const DensityBasis& basis_;
};

}  // namespace

std::unique_ptr<DensityTerm> hartree_term(const DensityBasis& basis) { return std::make_unique<HartreeTerm>(basis); }

}  // namespace druse
