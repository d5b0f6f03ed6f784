// For every term of the energy: its operator, forces and stress against finite differences.
#include "engines/dft/occupations.hpp"
#include "engines/dft/terms/terms.hpp"
#include "pseudo/gth.hpp"
#include "pseudo/upf.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

constexpr double term_cutoff = 5;

/// Magnesium has a core correction, and cerium has projectors of every l.
Method term_method(int spins) {
  Method method{.cutoff = term_cutoff, .spins = spins};
  method.species.emplace_back(read_upf(read_text(espresso_pseudo("Mg.pz-n-vbc.UPF")), "Mg"), term_cutoff);
  method.species.emplace_back(gth_potential(element("Ce"), Functional::lda), term_cutoff);
  method.moments_by_element = {{element("Mg"), -0.3}, {element("Ce"), 3}};
  return method;
}

Structure triclinic_alloy() {
  Structure structure;
  structure.lattice << 3.11, 0.43, -0.29, 0.17, 3.37, 0.61, -0.33, 0.21, 3.73;
  structure.add(element("Mg"), {0.03, 0.11, 0.92});
  structure.add(element("Mg"), {0.57, 0.21, 0.43});
  structure.add(element("Ce"), {0.31, 0.68, 0.37});
  return structure;
}

Field random_field(Eigen::Index rows, Eigen::Index columns, Random& random) {
  Field field(rows, columns);
  for (Complex& entry : field.reshaped()) entry = {random.uniform(-1, 1), random.uniform(-1, 1)};
  field.row(0).imag().setZero();
  return field;
}

double slope_of(const std::function<double(double)>& function, double step) {
  return (function(step) - function(-step)) / (2 * step);
}

/// Moves the atoms, and strains the cell, each in a random direction.
void expect_derivatives(const Method& method, const std::function<Derivatives(const Cell&)>& term) {
  Random random(7);
  const Structure start = triclinic_alloy();
  const Cell cell(start, Mat3::Identity(), method);
  const Derivatives derivatives = term(cell);
  const std::array moves = {random.normal_vector(), random.normal_vector(), random.normal_vector()};
  Mat3 strain;
  strain << random.normal_vector(), random.normal_vector(), random.normal_vector();
  const auto energy_at = [&](double move, double stretch) {
    Structure structure = start;
    structure.lattice += stretch * strain * start.lattice;
    for (int atom = 0; atom < 3; ++atom) structure.fractional[atom] += move * moves[atom];
    return term(Cell(structure, Mat3::Identity(), method)).energy;
  };
  double by_forces = 0;
  for (int atom = 0; atom < 3; ++atom) by_forces += derivatives.gradient[atom].dot(cell.lattice() * moves[atom]);
  const double by_stress = derivatives.virial.cwiseProduct(strain).sum();
  EXPECT_NEAR(slope_of([&](double step) { return energy_at(step, 0); }, 1e-6), by_forces,
              1e-7 * (1 + std::abs(by_forces)));
  EXPECT_NEAR(slope_of([&](double step) { return energy_at(0, step); }, 1e-6), by_stress,
              1e-7 * (1 + std::abs(by_stress)));
  EXPECT_GT(std::abs(by_stress), 1e-3);
}

Derivatives with_whole_gradient(const DensityBasis& basis, Derivatives derivatives) {
  const auto more = basis.gradient_from(derivatives.by_structure_factor);
  for (std::size_t atom = 0; atom < more.size(); ++atom) derivatives.gradient[atom] += more[atom];
  return derivatives;
}

void expect_density_term(int spins,
                         const std::function<std::unique_ptr<DensityTerm>(const DensityBasis&, Team&)>& make) {
  Team team(1);
  const Method method = term_method(spins);
  const Cell start(triclinic_alloy(), Mat3::Identity(), method);
  const DensityBasis start_basis(start, term_cutoff, team);
  Field density = start_basis.atomic_density(spins);
  density.row(0).array() += 0.03;
  Field potential;
  const auto evaluate = [&](const Cell& cell, const Field& electrons) {
    const DensityBasis basis(cell, term_cutoff, team);
    if (basis.size() != start_basis.size()) fail("a wave has crossed the cut-off");
    Derivatives derivatives(basis);
    potential.setZero(basis.size(), spins);
    make(basis, team)
        ->add(electrons * start.volume / cell.volume, Grid(basis.waves, {15, 15, 16}, {}, team), potential,
              &derivatives);
    return with_whole_gradient(basis, derivatives);
  };
  expect_derivatives(method, [&](const Cell& cell) { return evaluate(cell, density); });

  Random random(2);
  const Field change = random_field(density.rows(), spins, random) * 1e-3;
  const double slope = slope_of([&](double step) { return evaluate(start, density + step * change).energy; }, 1e-5);
  evaluate(start, density);
  EXPECT_NEAR(start_basis.integral(potential, change), slope, 1e-7);
  EXPECT_GT(std::abs(slope), 1e-3);
}

void expect_orbital_term(bool is_kinetic) {
  Team team(1);
  const Method method = term_method(1);
  const Cell start(triclinic_alloy(), Mat3::Identity(), method);
  const std::vector electrons = {2.0, 0.7, -0.1};
  for (const Vec3& k : {Vec3(0, 0, 0), Vec3(0.5, 0, 0.5), Vec3(0.13, -0.31, 0.4)}) {
    SCOPED_TRACE(k.x());
    Random random(3);
    const PlaneWaves start_waves(start.lattice(), k, term_cutoff);
    const BandMatrix psi = random_field(start_waves.size(), 3, random).colwise().normalized();
    BandMatrix applied;
    const auto evaluate = [&](const Cell& cell, const BandMatrix& coefficients) {
      const PlaneWaves waves(cell.lattice(), k, term_cutoff);
      if (waves.size() != start_waves.size()) fail("a wave has crossed the cut-off");
      const auto space = cpu_band_engine(team)->space(waves, nonlocal_projectors(cell, waves, team), Precision::full);
      const BlockPtr block = space->upload(coefficients);
      Derivatives derivatives(cell);
      BlockPtr result = space->upload(0 * coefficients);
      if (is_kinetic) {
        add_kinetic_term({waves, *space, *block, electrons}, derivatives);
        result = space->apply_potential(LocalPotential({9, 9, 9}, Eigen::ArrayXd::Zero(729)), *block);
      } else {
        add_nonlocal_term(cell, {waves, *space, *block, electrons}, *space->project(*block), team, derivatives);
        space->add_projectors(*space->times_strengths(*space->project(*block)), *result);
      }
      applied = space->download(*result);
      return derivatives;
    };
    expect_derivatives(method, [&](const Cell& cell) { return evaluate(cell, psi); });

    const BandMatrix change = random_field(psi.rows(), 3, random);
    const double slope = slope_of([&](double step) { return evaluate(start, psi + step * change).energy; }, 1e-3);
    evaluate(start, psi);
    EXPECT_NEAR(2 * (change.adjoint() * applied).diagonal().real().dot(Vec3(electrons.data())), slope, 1e-9);
  }
}

TEST(DftTerms, Kinetic) { expect_orbital_term(true); }
TEST(DftTerms, NonLocal) { expect_orbital_term(false); }

TEST(DftTerms, Local) {
  expect_density_term(2, [](const DensityBasis& basis, Team&) { return local_term(basis); });
}

TEST(DftTerms, Hartree) {
  expect_density_term(2, [](const DensityBasis& basis, Team&) { return hartree_term(basis); });
}

TEST(DftTerms, ExchangeAndCorrelation) {
  for (const Functional functional : {Functional::lda, Functional::pbe, Functional::pbesol}) {
    for (const int spins : {1, 2}) {
      SCOPED_TRACE(fmt::format("{} {}", name_of(functional), spins));
      expect_density_term(
          spins, [&](const DensityBasis& basis, Team& team) { return xc_term(basis, functional, spins, team); });
    }
  }
}

TEST(DftTerms, Ewald) {
  Team team(1);
  const Method method = term_method(1);
  const auto ewald = [&](const Cell& cell) {
    const DensityBasis basis(cell, term_cutoff, team);
    Derivatives derivatives(basis);
    add_ewald_term(basis, derivatives);
    return with_whole_gradient(basis, derivatives);
  };
  expect_derivatives(method, ewald);

  // The simple cubic Wigner crystal has E = -1.4186487 Z^2 / a.
  Structure cubic{.lattice = 3 * Mat3::Identity()};
  cubic.add(element("Mg"), {0.1, 0.2, 0.3});
  const Cell cell(cubic, Mat3::Identity(), method);
  EXPECT_NEAR(ewald(cell).energy * cell.lattice()(0, 0) / 4, -1.41864874, 1e-8);
}

TEST(DftTerms, OccupationsAreTheSlopesOfTheFreeEnergy) {
  for_all(24, [](Random& random) {
    const Smearing smearing{static_cast<Smearing::Kind>(1 + random.below(4)), random.uniform(0.05, 0.1)};
    Levels levels{0.5, Eigen::VectorXd(40), {}};
    for (double& energy : levels.energies) energy = random.uniform(-0.5, 0.5);
    const auto free_energy = [&](double shift) {
      Levels moved = levels;
      moved.energies[0] += shift;
      const Filling filling = fill_levels(std::array{&moved}, 9.3, smearing, false);
      return filling.entropy_term + moved.weight * moved.occupations.dot(moved.energies);
    };
    levels.energies[0] = random.uniform(-0.15, 0.1);
    fill_levels(std::array{&levels}, 9.3, smearing, false);
    EXPECT_NEAR(levels.weight * levels.occupations.sum(), 9.3, 1e-11);
    EXPECT_NEAR(slope_of(free_energy, 1e-5), levels.weight * levels.occupations[0], 1e-6);
  });
}

TEST(DftTerms, ColdSmearingLeavesAnInsulatorAlone) {
  for (const double gap : {5.0, 8.0, 14.0, 100.0}) {
    Levels levels{2, Eigen::Vector4d(-0.01, 0, gap / 100, 2), {}};
    const Filling filling = fill_levels(std::array{&levels}, 4, {Smearing::Kind::cold, 0.01}, false);
    EXPECT_LT((levels.occupations - Eigen::Vector4d(1, 1, 0, 0)).norm(), 1e-3);
    EXPECT_NEAR(filling.entropy_term, 0, 3e-5);
  }
}

}  // namespace
}  // namespace druse::test
