#include "engines/learned/environments.hpp"

#include <algorithm>
#include <numbers>

#include "base/matrices.hpp"
#include "crystal/symmetry_finder.hpp"

namespace druse {
namespace {

constexpr int most_fitted_forces = 90;   // of one structure
constexpr double exact_symmetry = 1e-5;  // Å

using Voigt = Eigen::Matrix<double, 6, 1>;

SymmetricStructure with_exact_symmetry(const Structure& structure) {
  return {structure, Symmetry(structure, FoundSymmetry(structure, exact_symmetry).operations(), 100 * exact_symmetry)};
}

}  // namespace

Environments::Environments(const NepTables& tables, const Structure& structure)
    : tables_(&tables), cell_(with_exact_symmetry(structure)) {
  for_each_centre([&](const NepCentre& centre, Surroundings<double>& around) {
    environments_.push_back({centre.type(), double{centre.row(0).weight} / structure.size(),
                             Eigen::Map<Eigen::VectorXd>(around.descriptor.data(), tables.model.descriptors())});
  });
  find_directions();
}

void Environments::for_each_centre(const std::function<void(const NepCentre&, Surroundings<double>&)>& visit) const {
  const NepModel& model = tables_->model;
  NeighbourList list(NeighbourList::Listing::all_around_each_centre, 0);
  list.update(cell_.structure, model.reach(), &cell_.symmetry);
  std::vector<int> types;
  for (const Element element : list.species())
    types.push_back(static_cast<int>(std::ranges::find(model.elements, element) - model.elements.begin()));
  Surroundings<double> around;
  for (int species = 0; species < list.species_count(); ++species) {
    for (int index = 0; index < std::ssize(list.rows(species, 0)); ++index) {
      const NepCentre centre{*tables_, list, types, species, index};
      describe_centre(centre, around);
      visit(centre, around);
    }
  }
}

void Environments::find_directions() {
  const auto& [structure, symmetry] = cell_;
  const int atoms = structure.size();
  std::vector<Eigen::VectorXd> found;
  std::vector<double> scales;
  const auto add_if_new = [&](Eigen::VectorXd direction, double scale) {
    for (const Eigen::VectorXd& earlier : found) direction -= earlier * earlier.dot(direction);
    if (direction.norm() < 0.02) return;
    found.push_back(direction.normalized());
    scales.push_back(scale);
  };
  // Evenly through the orbits, so that every element has its turn.
  const auto& orbits = symmetry.orbits();
  const int taken = std::min(static_cast<int>(orbits.size()), most_fitted_forces / 3);
  for (int i = 0; i < 3 * taken; ++i) {
    const auto& orbit = orbits[i / 3 * orbits.size() / taken];
    std::vector<Vec3> moves(atoms, Vec3::Zero());
    moves[orbit.representative][i % 3] = 1;
    symmetry.symmetrise(structure.lattice, moves);
    Eigen::VectorXd direction = Eigen::VectorXd::Zero(3 * atoms + 6);
    for (int atom = 0; atom < atoms; ++atom) direction.segment<3>(3L * atom) = moves[atom];
    add_if_new(direction * std::sqrt(orbit.size), 1 / std::sqrt(orbit.size));
  }
  forces_ = static_cast<int>(found.size());
  for (int i = -1; i < 6; ++i) {
    const Voigt e = i < 0 ? Voigt{1, 1, 1, 0, 0, 0} : Voigt::Unit(i);
    const Mat3 strain =
        symmetry.symmetrised(structure.lattice, Mat3{{e[0], e[5], e[4]}, {e[5], e[1], e[3]}, {e[4], e[3], e[2]}});
    Eigen::VectorXd direction = Eigen::VectorXd::Zero(3 * atoms + 6);
    direction.tail<6>() << strain.diagonal(), std::numbers::sqrt2 * Vec3(strain(1, 2), strain(0, 2), strain(0, 1));
    add_if_new(direction, 1.0 / atoms);
  }
  directions_.resize(std::ssize(found), 3 * atoms + 6);
  for (int row = 0; row < directions_.rows(); ++row) directions_.row(row) = scales[row] * found[row];
  directions_.rightCols<3>() *= std::numbers::sqrt2;
}

Eigen::VectorXd Environments::derivatives_in(std::span<const Vec3> forces, const Mat3& stress) const {
  Eigen::VectorXd all(directions_.cols());
  for (int atom = 0; atom < std::ssize(forces); ++atom) all.segment<3>(3L * atom) = forces[atom];
  all.tail<6>() << stress.diagonal(), stress(1, 2), stress(0, 2), stress(0, 1);
  all.tail<6>() *= cell_.structure.volume();
  return matrix_product(directions_, all);
}

void Environments::differentiate(std::span<const Eigen::MatrixXd> probes,
                                 const std::function<void(const Environment&, const Eigen::MatrixXd&)>& visit) const {
  const int atoms = cell_.structure.size();
  auto environment = environments_.begin();
  ForceSums sums;
  for_each_centre([&](const NepCentre& centre, Surroundings<double>& around) {
    const Eigen::MatrixXd& own = probes[centre.type()];
    Eigen::MatrixXd all(directions_.cols(), own.rows());
    for (int probe = 0; probe < own.rows(); ++probe) {
      Eigen::Map<Eigen::RowVectorXd>(around.by_descriptor.data(), own.cols()) = own.row(probe);
      sums.clear(atoms);
      add_centre_derivatives(centre, around, sums);
      for (int atom = 0; atom < atoms; ++atom) {
        const Quad<double>& force = sums.forces<double>()[atom];
        all.col(probe).segment<3>(3L * atom) = Vec3(force.x, force.y, force.z);
      }
      all.col(probe).tail<6>() = Eigen::Map<Voigt>(sums.strain_derivative.data());
    }
    visit(*environment++, matrix_product(directions_, all).transpose());
  });
}

}  // namespace druse
