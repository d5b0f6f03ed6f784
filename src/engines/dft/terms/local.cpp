// E = sum_G n(G)* sum_species v(G) S(G),  v(G) = short_range(G) - 4 pi Z exp(-G^2 / 4) / G^2.
// At G = 0 the divergence cancels against the Hartree and Ewald terms, and pi Z is left.
#include <numbers>

#include "engines/dft/terms/terms.hpp"

namespace druse {
namespace {

class LocalTerm final : public DensityTerm {
 public:
  explicit LocalTerm(const DensityBasis& basis)
      : basis_(basis),
        long_range_(-basis.coulomb * (-(basis.lengths.square() / 4).min(200)).exp()),
        forms_(basis.size(), basis.structure_factors.cols()) {
    long_range_[0] = std::numbers::pi;
    for (int kind = 0; kind < forms_.cols(); ++kind) {
      const Species& species = *basis.cell.kinds[kind].species;
      forms_.col(kind) = basis.values_of(species.short_range) + species.valence * long_range_;
    }
  }

  void add(const Field& density, const Grid& /*grid*/, Field& potential, Derivatives* derivatives) const override {
    const Eigen::VectorXcd own = basis_.over_atoms(forms_);
    potential.colwise() += own;
    if (derivatives == nullptr) return;
    const Eigen::ArrayXcd total = density.rowwise().sum();
    for (int kind = 0; kind < forms_.cols(); ++kind)
      derivatives->by_structure_factor.col(kind).array() += forms_.col(kind) * total;
    if (!derivatives->wants_virial) return;
    const double energy = basis_.integral(own, total.matrix());
    derivatives->energy += energy;
    derivatives->virial -= energy * Mat3::Identity();
    const Eigen::ArrayXd long_slope = -long_range_ * (0.5 + basis_.coulomb / (2 * std::numbers::pi));
    for (int kind = 0; kind < forms_.cols(); ++kind) {
      const Species& species = *basis_.cell.kinds[kind].species;
      const Eigen::ArrayXd slope = basis_.slopes_of(species.short_range) + species.valence * long_slope;
      derivatives->virial -=
          basis_.second_moment(slope * (total.conjugate() * basis_.structure_factors.col(kind).array()).real());
    }
  }

 private:
  const DensityBasis& basis_;
  Eigen::ArrayXd long_range_;
  Eigen::ArrayXXd forms_;  ///< by kind
};

}  // namespace

std::unique_ptr<DensityTerm> local_term(const DensityBasis& basis) { return std::make_unique<LocalTerm>(basis); }

}  // namespace druse
