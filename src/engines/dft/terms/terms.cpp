#include "engines/dft/terms/terms.hpp"

#include "base/units.hpp"

namespace druse {

void Derivatives::take_in_structure_factors(const DensityBasis& basis) {
  const auto more = basis.gradient_from(by_structure_factor);
  for (std::size_t atom = 0; atom < more.size(); ++atom) gradient[atom] += more[atom];
}

Evaluation Derivatives::as_evaluation(const Cell& cell) const {
  Evaluation result{energy * units::hartree, std::vector<Vec3>(cell.atoms()),
                    (virial + virial.transpose()) / 2 * units::hartree / (cell.volume * std::pow(units::bohr, 3))};
  for (int atom = 0; atom < cell.atoms(); ++atom)
    result.forces[cell.given_index[atom]] = -units::hartree / units::bohr * gradient[atom];
  return result;
}

std::vector<std::unique_ptr<DensityTerm>> density_terms(const DensityBasis& basis, const Method& method, Team& team) {
  std::vector<std::unique_ptr<DensityTerm>> terms;
  terms.push_back(local_term(basis));
  terms.push_back(hartree_term(basis));
  terms.push_back(xc_term(basis, method.functional, method.spins, team));
  return terms;
}

IntVec3 exact_grid_size(const DensityBasis& basis, const BandEngine& engine) {
  return engine.grid_from(2 * basis.waves.bounds().second + IntVec3::Ones());
}

}  // namespace druse
