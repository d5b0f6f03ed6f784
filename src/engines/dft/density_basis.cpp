#include "engines/dft/density_basis.hpp"

#include <numbers>

namespace druse {

DensityBasis::DensityBasis(const Cell& given_cell, double orbital_cutoff, Team& team)
    : cell(given_cell),
      waves(cell.lattice(), Vec3::Zero(), 4 * orbital_cutoff),
      vectors(3, size()),
      multiplicities(Eigen::ArrayXd::Constant(size(), 2)),
      structure_factors(size(), std::ssize(cell.kinds)),
      team_(team),
      bounds_(waves.bounds()) {
  for (int wave = 0; wave < size(); ++wave) vectors.col(wave) = waves.vector(wave);
  lengths = vectors.colwise().norm();
  coulomb = 4 * std::numbers::pi / lengths.square();
  coulomb[0] = 0;
  multiplicities[0] = 1;
  follow_atoms();
}

void DensityBasis::follow_atoms() {
  const std::vector<double> ones(cell.atoms(), 1);
  for (int kind = 0; kind < std::ssize(cell.kinds); ++kind)
    structure_factors.col(kind) = weighted_structure_factor(cell.kinds[kind], ones);
}

Eigen::VectorXcd DensityBasis::weighted_structure_factor(const Cell::Kind& kind,
                                                         std::span<const double> weights) const {
  std::vector<PhaseTable> tables;
  tables.reserve(kind.positions.size());
  for (const Vec3& position : kind.positions) tables.emplace_back(bounds_, Vec3::Zero(), -position);
  Eigen::VectorXcd sum = Eigen::VectorXcd::Zero(size());
  team_.for_pieces(size(), 2048, [&](int first, int end) {
    for (int atom = kind.first_atom; const PhaseTable& table : tables) {
      table.for_each(waves.millers, first, end,
                     [&, weight = weights[atom++]](int wave, Complex phase) { sum[wave] += weight * phase; });
    }
  });
  return sum;
}

Eigen::VectorXcd DensityBasis::over_atoms(const Eigen::ArrayXXd& forms) const {
  Eigen::VectorXcd sum = Eigen::VectorXcd::Zero(size());
  for (int kind = 0; kind < forms.cols(); ++kind)
    sum.array() += forms.col(kind) / cell.volume * structure_factors.col(kind).array();
  return sum;
}

double DensityBasis::integral(const Eigen::Ref<const Field>& a, const Eigen::Ref<const Field>& b) const {
  double sum = 0;
  for (int column = 0; column < a.cols(); ++column)
    sum += 2 * a.col(column).dot(b.col(column)).real() - a(0, column).real() * b(0, column).real();
  return cell.volume * sum;
}

Mat3 DensityBasis::second_moment(const Eigen::ArrayXd& weights) const {
  Mat3 sum = Mat3::Zero();
  for (int wave = 1; wave < size(); ++wave)
    sum += 2 * weights[wave] * vectors.col(wave) * vectors.col(wave).transpose();
  return sum;
}

Eigen::ArrayXd DensityBasis::values_of(const FormFactor& form) const {
  return lengths.unaryExpr([&](double length) { return form.at(length).value; });
}

Eigen::ArrayXd DensityBasis::slopes_of(const FormFactor& form) const {
  return lengths.unaryExpr([&](double length) { return form.at(length).slope; });
}

Field DensityBasis::atomic_density(int spins) const {
  Field density = Field::Zero(size(), spins);
  for (int i = 0; i < std::ssize(cell.kinds); ++i) {
    const Species& species = *cell.kinds[i].species;
    const Eigen::ArrayXd shape =
        values_of(species.valence_density) / (species.valence_density.at(0).value * spins * cell.volume);
    density.array().colwise() += species.valence * shape * structure_factors.col(i).array();
    if (spins == 1) continue;
    const Eigen::VectorXcd polarised = shape * weighted_structure_factor(cell.kinds[i], cell.moments).array();
    density.col(0) += polarised;
    density.col(1) -= polarised;
  }
  return density;
}

std::vector<Vec3> DensityBasis::gradient_from(const Eigen::MatrixXcd& slopes) const {
  std::vector<Vec3> gradient(cell.atoms());
  for (int i = 0; i < std::ssize(cell.kinds); ++i) {
    const Cell::Kind& kind = cell.kinds[i];
    team_.for_each(static_cast<int>(kind.positions.size()), [&](int atom) {
      Vec3 sum = Vec3::Zero();
      PhaseTable(bounds_, Vec3::Zero(), kind.positions[atom])
          .for_each(waves.millers, 0, size(),
                    [&](int wave, Complex phase) { sum += (slopes(wave, i) * phase).imag() * vectors.col(wave); });
      gradient[kind.first_atom + atom] = -2 * sum;
    });
  }
  return gradient;
}

}  // namespace druse
