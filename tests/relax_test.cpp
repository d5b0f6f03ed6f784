#include "api/one_structure.hpp"
#include "base/units.hpp"
#include "crystal/symmetry_finder.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

RelaxSettings with_engine(const std::string& name) { return {.engine = Table(name, "--engine")}; }

TEST(Relax, FindsTheAnalyticMinimumOfStillingerWeberSilicon) {
  // The potential is built so that diamond has bonds of 2^(1/6) sigma and an energy of -2 epsilon for each atom.
  for_all(8, [](Random& random) {
    Structure start =
        jiggled(repeated(diamond("Si", random.uniform(5.2, 5.7)), 2, 1 + random.below(3), 2), 0.08, random);
    start.lattice += 0.01 * random.normal_vector() * random.normal_vector().transpose() * start.lattice;
    const Relaxed relaxed = relax_structure(disguised(start, random), with_engine("Si.sw"));
    EXPECT_EQ(relaxed.outcome, Outcome::converged);
    EXPECT_LT(relaxed.evaluations, 50);
    EXPECT_NEAR(relaxed.enthalpy_per_atom(), -2 * 2.1683, 1e-6);
    EXPECT_NEAR(std::cbrt(8 * relaxed.structure.volume_per_atom()), std::pow(2, 1.0 / 6) * 2.0951 * 4 / std::sqrt(3),
                2e-4);
  });
}

TEST(Relax, ReachesThePressureWithAndWithoutSymmetry) {
  RelaxSettings settings = with_engine(repository() / "examples/tio2.toml");
  const Relaxed at_zero = relax_structure(rutile(), settings);
  EXPECT_NEAR(at_zero.enthalpy_per_atom(), -13.266674, 1e-5);  // LAMMPS
  settings.pressure = 5;
  const Relaxed symmetric = relax_structure(rutile(), settings);
  settings.symmetry = false;
  Random random(1);
  const Relaxed free = relax_structure(jiggled(rutile(), 0.03, random), settings);
  EXPECT_TRUE((symmetric.evaluation.stress / units::gpa).isApprox(-5 * Mat3::Identity(), 1e-3));
  EXPECT_NEAR(free.enthalpy, symmetric.enthalpy, 1e-5);
  EXPECT_EQ(find_space_group(symmetric.structure, 1e-8), 136);
  EXPECT_LT(symmetric.evaluations, 20);
  // dH/dP = V
  EXPECT_NEAR((symmetric.enthalpy - at_zero.enthalpy) / (5 * units::gpa),
              (symmetric.structure.volume() + at_zero.structure.volume()) / 2, 0.02);
}

TEST(Relax, ConvergesInAVerySoftSolid) {
  // With nearest neighbours alone, a close-packed Lennard-Jones crystal has bonds of 2^(1/6) sigma.
  const auto engine =
      engine_from("kind = 'pair'\ncutoff = 3.5\nlennard_jones = { He-He = { epsilon = 1e-4, sigma = 2.6 } }", "He");
  const Structure start{rock_salt(4.2).lattice, {element("He")}, {Vec3::Zero()}, {}};
  const Relaxed relaxed = relax(*engine, start, Symmetry(1), {});
  EXPECT_EQ(relaxed.outcome, Outcome::converged);
  EXPECT_NEAR(relaxed.structure.lattice.col(0).norm(), std::pow(2, 1.0 / 6) * 2.6, 2e-3);
}

TEST(Relax, KeepsAFixedCellAndPinnedAtoms) {
  Random random(2);
  Structure start = jiggled(repeated(diamond("Si", 5.6), 2, 2, 1), 0.1, random);
  start.pinned.resize(start.size());
  start.pinned[0] = {true, true, true};
  start.pinned[1] = {false, true, false};
  RelaxSettings settings = with_engine("Si.tersoff");
  settings.fixed_cell = true;
  const Relaxed relaxed = relax_structure(start, settings);
  EXPECT_EQ(relaxed.outcome, Outcome::converged);
  EXPECT_EQ(relaxed.structure.lattice, start.lattice);
  EXPECT_EQ(relaxed.structure.fractional[0], start.fractional[0]);
  EXPECT_NEAR(relaxed.structure.fractional[1].y(), start.fractional[1].y(), 1e-12);
  EXPECT_GT(std::abs(relaxed.structure.fractional[1].x() - start.fractional[1].x()), 1e-4);
  EXPECT_LT(relaxed.evaluation.forces[2].norm(), 1e-3);
}

TEST(Relax, ConvergesFromRandomStarts) {
  for (const auto& [name, formula] : std::map<std::string, std::string>{
           {"Si.tersoff", "Si12"}, {"CuZr_mm.eam.fs", "Cu8Zr4"}, {repository() / "examples/tio2.toml", "Ti4O8"}}) {
    const auto engine = engine_from(name, formula);
    Random random(5);
    int converged = 0;
    for (int i = 0; i < 40; ++i) {
      const auto [structure, symmetry] = random_crystal(formula, random.pick<int>({1, 2, 14, 62}), random);
      const Relaxed relaxed = relax(*engine, structure, symmetry, {});
      if (relaxed.outcome != Outcome::converged) continue;
      ++converged;
      for (const Vec3& force : engine->evaluate(relaxed.structure, {}).forces) EXPECT_LT(force.norm(), 1.1e-3);
    }
    EXPECT_GE(converged, 38) << name;
  }
}

TEST(Relax, SaysWhenItFails) {
  RelaxSettings settings = with_engine(repository() / "examples/tio2.toml");
  settings.convergence.max_evaluations = 2;
  const Relaxed unfinished = relax_structure(rutile(), settings);
  EXPECT_EQ(unfinished.outcome, Outcome::unconverged);
  EXPECT_FALSE(unfinished.evaluation.is_rough);

  const auto outcome_with = [](const std::string& terms) {
    const Structure salt = rock_salt(5.64);
    return relax(*engine_from("kind = 'pair'\ncutoff = 6\n" + terms, "NaCl"), salt, Symmetry(2), {.pressure = -1e-4})
        .outcome;
  };
  EXPECT_EQ(outcome_with("charges = { Na = 1, Cl = -1 }\nrepulsion12 = { Na-Cl = 0 }"), Outcome::broke_down);
  EXPECT_EQ(outcome_with("repulsion12 = { Na-Cl = 1, Na-Na = 1, Cl-Cl = 1 }"), Outcome::broke_down);
}

}  // namespace
}  // namespace druse::test
