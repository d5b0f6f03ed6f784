#include "base/units.hpp"
#include "engines/dft/dft_engine.hpp"
#include "engines/dft/terms/local_density_table.hpp"
#include "formats/structure_file.hpp"
#include "molecular_support.hpp"
#include "motion/car_parrinello/car_parrinello_system.hpp"

namespace druse::test {
namespace {

constexpr std::string_view small_dft =
    "kind = 'dft'\npseudo = 'gth'\nxc = 'lda'\necut = '18 Ry'\nkpoints = [1, 1, 1]\n";

/// A bent molecule with a wide gap.
Structure sulphane() {
  Structure molecule{.lattice = Mat3{{4.4, 0.3, 0}, {0, 4.2, 0}, {0, 0, 4}}};
  molecule.add(element("H"), {0.32, 0, 0.02});
  molecule.add(element("S"), {0, 0, 0});
  molecule.add(element("H"), {-0.04, 0.33, 0});
  return molecule;
}

TEST(OrbitalDynamics, BothDescentsReachTheEnergyAndTheForcesOfTheScf) {
  Structure radical = sulphane();
  radical.elements.pop_back();
  radical.fractional.pop_back();
  radical.elements[1] = element("Mg");
  for (const auto& [molecule, spin] : {std::pair(sulphane(), ""), {radical, "moments = [0, 1]"}}) {
    const auto engine = engine_from(fmt::format("{}smearing = 'none'\n{}", small_dft, spin),
                                    molecule.composition().formula(), &molecule);
    const Evaluation scf = engine->evaluate(molecule, {});
    Team team(2);
    OrbitalFunctional functional(dynamic_cast<const DftEngine&>(*engine).method(), molecule, team);
    std::vector<int> steps;
    for (const Descending method : {Descending::conjugate_gradients, Descending::steepest_descent}) {
      Orbitals psi = functional.starting_orbitals();
      steps.push_back(find_ground_state(functional, psi, method, [](int /*step*/, double /*error*/) {}));
      Evaluation own;
      functional.apply(psi, &own, Detail::energy);
      EXPECT_NEAR(own.energy, scf.energy, 1e-6 * std::abs(scf.energy));
      EXPECT_LT(largest_difference(own.forces, scf.forces), 5e-3);
      EXPECT_LT((own.stress - scf.stress).norm(), 0.02 * units::gpa);
    }
    EXPECT_LT(steps[0], steps[1]);
  }
}

TEST(OrbitalDynamics, TheTableOfTheLdaIsItsKernel) {
  const XcKernel kernel(Functional::lda, 1);
  for_all(200, [&](Random& random) {
    const double size = random.chance(0.5) ? random.log_uniform(1e-9, 0.23) : random.log_uniform(0.25, 1000);
    const Eigen::ArrayXd density = Eigen::ArrayXd::Constant(1, random.chance(0.2) ? -size : size);
    const XcKernel::Values exact = kernel.at(density, Eigen::ArrayXXd(0, 1));
    EXPECT_NEAR(tabulated_local_density(density).energy[0] / exact.energy[0], 1, 1e-9);
    EXPECT_NEAR(tabulated_local_density(density).by_density(0, 0) / exact.by_density(0, 0), 1, 1e-9);
  });
}

class OrbitalProgram : public ::testing::Test {
 protected:
  [[nodiscard]] Finished run_with(const std::string& flags) const {
    std::vector<std::string> all = {"md", cell, "--engine", engine, "--json", "--threads", "1"};
    for (const auto word : split(flags)) all.emplace_back(word);
    return run(folder, all);
  }

  void expect_exact_resumption(const std::string& flags, int steps) const {
    ASSERT_EQ(run_with(fmt::format("{} --steps {} --out whole", flags, 2 * steps)).exit_code, 0);
    for (const int end : {steps, 2 * steps})
      EXPECT_EQ(run_with(fmt::format("{} --steps {} --out cut", flags, end)).json()["steps_made"], steps);
    for (const std::string name : {"energies.tsv", "checkpoint.cbor"})
      EXPECT_TRUE(read_bytes(folder / ("cut/" + name)) == read_bytes(folder / ("whole/" + name))) << name;
  }

  Scratch folder;
  std::string cell = folder.file("cell.xyz", format_structure(Format::extxyz, sulphane()));
  std::string engine = folder.file("engine.toml", fmt::format("[engine]\n{}", small_dft));
};

TEST_F(OrbitalProgram, CarParrinelloKeepsItsEnergyAndFollowsBornOppenheimer) {
  const Document result = run_with("--method car-parrinello --ensemble nve --steps 2500 --out long").json();
  EXPECT_LT(std::abs(result["conserved_drift_ev_per_atom_ps"].get<double>()) / units::hartree, 1e-5);
  ASSERT_EQ(run_with("--method car-parrinello --ensemble nve --timestep 0.025 --electron-mass 20 --steps 1600 --out cp")
                .exit_code,
            0);
  ASSERT_EQ(run_with("--ensemble nve --timestep 0.2 --steps 200 --out bo").exit_code, 0);
  const Structure own = read_structures(folder / "cp/last.extxyz")[0];
  const Structure other = read_structures(folder / "bo/last.extxyz")[0];
  EXPECT_GT(largest_difference(other.fractional, sulphane().fractional), 0.03);
  EXPECT_LT(largest_difference(own.fractional, other.fractional), 0.003);
}

TEST_F(OrbitalProgram, CarParrinelloGoesOnToTheLastBit) {
  expect_exact_resumption("--method car-parrinello --electron-thermostat", 30);
}

TEST_F(OrbitalProgram, BornOppenheimerGoesOnToTheLastBit) {
  engine = folder.file("engine.toml", "[engine]\n" + replaced(small_dft, "[1, 1, 1]", "[3, 1, 1]"));
  expect_exact_resumption("--pressure 5", 4);
}

TEST_F(OrbitalProgram, CarParrinelloStopsAndSaysWhatToDo) {
  EXPECT_THAT(run_with("--method car-parrinello --electron-mass 20 --timestep 0.5 --out a").errors,
              HasSubstr("shorter --timestep"));
  EXPECT_THAT(run_with("--method car-parrinello --pressure 1").errors, HasSubstr("fixed cell"));
  EXPECT_THAT(run_with("--electron-mass 300").errors, HasSubstr("need --method car-parrinello"));
  EXPECT_THAT(run_with("--method car-parrinello --electron-mass 3000 --ensemble nve --steps 2000 --out b").errors,
              AllOf(HasSubstr("heated up"), HasSubstr("--electron-mass under 3000")));
  Structure open_shell = sulphane();
  open_shell.lattice = 4 * Mat3::Identity();
  open_shell.elements = {element("S")};
  open_shell.fractional = {Vec3::Zero()};
  cell = folder.file("cell.xyz", format_structure(Format::extxyz, repeated(open_shell, 2, 1, 1)));
  EXPECT_THAT(run_with("--method car-parrinello --out c").errors, HasSubstr("use --method born-oppenheimer"));
}

TEST(OrbitalDynamics, ExtrapolationSavesIterations) {
  const auto iterations = [](bool is_next_step) {
    Structure molecule = sulphane();
    const auto engine = engine_from(std::string(small_dft), "H2S", &molecule);
    int total = 0;
    for (int step = 0; step < 8; ++step) {
      molecule.fractional[0] += Vec3(0.002, 0.003, 0);
      const int own = engine->evaluate(molecule, {.is_next_step = is_next_step}).details["dft"]["iterations"];
      total += step > 2 ? own : 0;
    }
    return total;
  };
  EXPECT_LT(iterations(true), 0.75 * iterations(false));
}

}  // namespace
}  // namespace druse::test
