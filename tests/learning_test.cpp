#include "engines/learned/learner.hpp"
#include "motion/curvature.hpp"
#include "motion/relax.hpp"
#include "search/packing.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

Learner learner_for(const std::string& formula, std::shared_ptr<const Engine> given = nullptr) {
  const Composition composition = Composition::parse(formula);
  const Packing packing = PackingSettings().estimate(composition, 0);
  return {{composition, packing.volume_per_atom, packing.least_distances}, 0, std::move(given)};
}

/// Rattled and strained rutile, and what the engine makes of it.
std::vector<Observation> rutile_examples(Engine& engine, int count, Random& random) {
  std::vector<Observation> examples;
  for (int i = 0; i < count; ++i) {
    Structure structure = jiggled(rutile(), 0.08, random);
    structure.lattice = (Vec3::Ones() + 0.02 * random.normal_vector()).asDiagonal() * structure.lattice;
    engine.reset();
    examples.push_back(Observation::of(structure, engine.evaluate(structure, {})));
  }
  return examples;
}

std::unique_ptr<Engine> titania() { return engine_from(repository() / "examples/tio2.toml", "TiO2"); }

TEST(Regression, RecoversWeightsAndNoise) {
  for_all(5, [](Random& random) {
    const double noise = random.log_uniform(0.02, 0.5);
    const Vec3 weights = random.normal_vector();
    Eigen::MatrixXd columns(4, 2000);
    for (auto column : columns.colwise()) {
      const Vec3 features = random.normal_vector();
      column << features, features.dot(weights) + noise * random.normal();
    }
    Regression::Observations kind{0.1, 1e-3};
    kind.add(columns);
    const Regression fit({{{{0, Eigen::VectorXd::Ones(3)}}, 1}}, {kind});
    const double deviation = noise / std::sqrt(2000);
    EXPECT_NEAR(fit.noise_of(0) / noise, 1, 0.08);
    EXPECT_NEAR(std::sqrt(fit.covariance()(0, 0)) / deviation, 1, 0.12);
    EXPECT_LT((fit.weights() - weights).norm(), 5 * deviation);
  });
}

TEST(Environments, SymmetryLeavesOnlyTheFreeDerivatives) {
  const NepTables basis(learning_basis({Composition::parse("TiO2"), 10.5, {}}));
  const Environments symmetric(basis, rutile());
  EXPECT_EQ(symmetric.all().size(), 2);
  EXPECT_EQ(std::pair(symmetric.forces(), symmetric.derivatives()), std::pair(1, 3));
  Random random(1);
  EXPECT_EQ(Environments(basis, jiggled(rutile(), 0.1, random)).derivatives(), 18 + 6);
}

TEST(Learner, PredictsWhatItHasNotSeenAndKnowsWhereItCannot) {
  Random random(3);
  Team team(2);
  const auto truth = titania();
  Learner learner = learner_for("TiO2");
  EXPECT_EQ(learner.potential(), nullptr);
  learner.add(rutile_examples(*truth, 20, random), team);
  learner.fit(team);
  const auto model = learner.potential()->clone();
  std::vector<Structure> structures;
  for (const Observation& unseen : rutile_examples(*truth, 5, random)) {
    const Evaluation& guess = model->evaluate(unseen.structure, {});
    EXPECT_NEAR(guess.energy / 6, unseen.energy / 6, 0.004);
    EXPECT_LT(largest_difference(guess.forces, unseen.forces), 0.2);
    EXPECT_LT((guess.stress - unseen.stress).norm(), 0.01);
    structures.push_back(unseen.structure);
  }
  structures.push_back(random_crystal("Ti2O4", 2, random).structure);
  const Eigen::VectorXd variances = learner.covariance_of(structures, team).diagonal();
  EXPECT_GT(variances[5], 100 * variances.head(5).maxCoeff());
}

TEST(Learner, ItsForcesAreTheSlopesOfItsEnergyAndItsCoreRepels) {
  Random random(4);
  Team team(1);
  Learner learner = learner_for("TiO2");
  learner.add(rutile_examples(*titania(), 6, random), team);
  learner.fit(team);
  const auto model = learner.potential()->clone();
  const double at_rest = model->evaluate(rutile(), {}).energy;
  for_all(6, [&](Random& own) {
    Structure squeezed = jiggled(rutile(), 0.2, own);
    squeezed.lattice *= own.uniform(0.6, 0.8);
    const auto energy_at = [&](double move, double strain) {
      Structure changed = squeezed;
      changed.fractional[2] += move * changed.lattice.inverse().col(0);
      changed.lattice *= 1 + strain;
      return model->evaluate(changed, {}).energy;
    };
    on_every_simd_target([&] {
      const Evaluation here = model->evaluate(squeezed, {});
      EXPECT_GT(here.energy, at_rest + 6);
      EXPECT_NEAR((energy_at(-1e-5, 0) - energy_at(1e-5, 0)) / 2e-5, here.forces[2].x(), 1e-3);
      EXPECT_NEAR((energy_at(0, 1e-6) - energy_at(0, -1e-6)) / 2e-6, here.stress.trace() * squeezed.volume(), 0.01);
    });
  });
}

TEST(Learner, LearnsNoDifferenceFromTheTruth) {
  Random random(5);
  Team team(1);
  const auto truth = titania();
  Learner learner = learner_for("TiO2", titania());
  learner.add(rutile_examples(*truth, 2, random), team);
  learner.fit(team);
  const Structure other = jiggled(repeated(rutile(), 1, 1, 2), 0.05, random);
  EXPECT_NEAR(learner.potential()->clone()->evaluate(other, {}).energy, truth->evaluate(other, {}).energy, 1e-4);
}

TEST(Curvature, ShortensARelaxation) {
  Random random(6);
  const auto engine = titania();
  const Structure at_rest = relax(*engine, rutile(), Symmetry(6), {}).structure;
  const SymmetricStructure start = without_symmetry(jiggled(repeated(at_rest, 1, 1, 2), 0.003, random));
  RelaxOptions options{.is_nearly_relaxed = true};
  const Relaxed plain = relax(*engine, start.structure, start.symmetry, options);
  options.curvature = curvature_of(*engine, start.structure, start.symmetry, 0);
  const Relaxed informed = relax(*engine, start.structure, start.symmetry, options);
  EXPECT_NEAR(informed.enthalpy, plain.enthalpy, 1e-4);
  EXPECT_LT(informed.evaluations, 0.7 * plain.evaluations);
}

}  // namespace
}  // namespace druse::test
