#include <thread>

#include "base/units.hpp"
#include "crystal/symmetry_finder.hpp"
#include "motion/relax.hpp"
#include "pseudo/generated.hpp"
#include "pseudo/upf.hpp"
#include "store/location.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

Recipe standard_recipe(std::string_view symbol) {
  return Recipe::of(element(symbol), PseudoSet::standard).value_or(Recipe{});
}

Structure primitive_magnesia(double edge) {
  Structure structure{.lattice = edge / 2 * (Mat3::Ones() - Mat3::Identity())};
  structure.add(element("Mg"), Vec3::Zero());
  structure.add(element("O"), Vec3::Constant(0.5));
  return structure;
}

TEST(AllElectronAtom, AOneElectronIonHasDiracsLevels) {
  for (const int z : {1, 30, 80}) {
    const LogGrid grid(z);
    const Eigen::ArrayXd coulomb = -z / grid.r;
    for (int n = 1; n <= 3; ++n) {
      // For s states the scalar-relativistic equation is exact.
      const double c = 137.035999084;
      const double wanted = c * c * (1 / std::hypot(1, z / c / (n - 1 + std::sqrt(1 - square(z / c)))) - 1);
      EXPECT_NEAR(RadialEquation(grid, coulomb, 0).bound_state(n - 1, -1).energy / wanted, 1, 1e-7);
    }
  }
}

TEST(AllElectronAtom, AgreesWithLd1) {
  // From Quantum ESPRESSO 7.5's ld1.x, with rel=1, xmin=-9 and dx=0.006: the energy in Ha, and the last level in eV.
  const std::vector<std::tuple<std::string, Functional, double, double>> references = {
      {"Ne", Functional::lda, -128.372231, -13.5319},
      {"Si", Functional::pbesol, -289.298709, -4.0572},
      {"Fe", Functional::pbe, -1272.450145, -5.2921},
      {"Au", Functional::pbe, -19011.872359, -5.7622}};
  for (const auto& [symbol, functional, energy, level] : references) {
    const Recipe recipe = standard_recipe(symbol);
    const Atom atom(recipe.element.number(), recipe.configuration, functional);
    EXPECT_NEAR(atom.total_energy / energy, 1, 1e-6) << symbol;
    EXPECT_NEAR(atom.orbitals.back().energy * units::hartree, level, 5e-4) << symbol;
  }
}

class EveryRecipe : public testing::TestWithParam<Functional> {};

TEST_P(EveryRecipe, PassesItsChecksAndKeepsItsCharge) {
  for (int z = 1; z <= 86; ++z) {
    ASSERT_EQ(Recipe::of(Element(z), PseudoSet::standard).has_value(), z < 58 || z > 70);
    for (const PseudoSet set : {PseudoSet::standard, PseudoSet::soft}) {
      const auto recipe = Recipe::of(Element(z), set);
      if (!recipe) continue;
      SCOPED_TRACE(fmt::format("{} {}", recipe->element.symbol(), recipe->text));
      const Pseudopotential pseudo = generate_potential(*recipe, GetParam()).potential;
      EXPECT_NEAR((pseudo.grid.weights * pseudo.valence_density).sum(), pseudo.valence, 0.03);
      EXPECT_LT(cutoff_for(pseudo, Accuracy::coarse), set == PseudoSet::standard ? 46 : 18);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, EveryRecipe, testing::Values(Functional::lda, Functional::pbe, Functional::pbesol));

TEST(Generator, RefusesGhostsAndBadRecipes) {
  const auto refusal = [](const char* symbol, const char* text) {
    return error_of([&] { generate_potential(Recipe::parse(element(symbol), text), Functional::pbe); });
  };
  EXPECT_THAT(refusal("Mo", "4d5 5s1 | s 2.3 4.5 4 8 1 | p 2.4 4.5 4 8 1 -0.03 | d 2.3 5.4 4 8 1.5 | local 2"),
              HasSubstr("ghost"));
  EXPECT_THAT(refusal("Si", "3s2 3p3 | s 1.6 6 4 8 2 | p 1.6 6 4 8 2 | local 1.6"), HasSubstr("neutral"));
  EXPECT_THAT(refusal("Si", "3s2 3p2 | s 1.6 6 4 8 2 | local 1.6"), HasSubstr("p shells"));
  EXPECT_THAT(refusal("Si", "3s2 3p2 | s 1.6 6 4 8 2 | p 1.6 six 4 8 2 | local 1.6"), HasSubstr("'six'"));
  EXPECT_THAT(refusal("Si", "3s2 3p2 | s 1.6 6 4 8 2 | p 1.6 6 4 8 2 | local 1.9"), HasSubstr("local radius"));
}

TEST(Generator, GivesTheAllElectronVolumeOfMagnesia) {
  // Bosoni et al., Nat. Rev. Phys. 6, 45 (2024): 19.249 Å^3 and 149 GPa with PBE.
  const Structure structure = primitive_magnesia(std::cbrt(4 * 19.249));
  const auto engine = engine_from("dft", "MgO");
  EXPECT_NEAR(engine->evaluate(structure, {}).stress(0, 0) / units::gpa, 0, 0.005 * 149);
}

TEST(Generator, AnExportedFileIsThePotentialThatIsUsed) {
  const Scratch folder;
  ASSERT_EQ(run(folder, {"pseudo", "al", "--xc", "pbesol", "--out", "Al.upf"}).exit_code, 0);
  const Structure structure = diamond("Al", 6);
  const std::string keys = "kind = 'dft'\nkpoints = [1, 1, 1]\n";
  EXPECT_EQ(engine_from(keys + "pseudo = '" + folder / "Al.upf" + "'", "Al")->evaluate(structure, {}).energy,
            engine_from(keys + "xc = 'pbesol'", "Al")->evaluate(structure, {}).energy);
  EXPECT_THAT(run(folder, {"pseudo", "Gd"}).errors, HasSubstr("GTH"));
}

TEST(PseudoCache, SurvivesParallelUseAndDamage) {
  const Recipe recipe = Recipe::parse(element("H"), "1s1 | s 1.02 8 4 7 1 | local 0.9");
  const std::string wanted = generated_upf(generate_potential(recipe, Functional::lda), recipe);
  const auto expect_whole = [&] { EXPECT_TRUE(cached_upf(recipe, Functional::lda) == wanted); };
  {
    std::array<std::jthread, 4> users;
    for (auto& user : users) user = std::jthread(expect_whole);
  }
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(cache_home() / "druse")) {
    if (!entry.path().filename().string().starts_with("H-lda")) continue;
    ++files;
    std::string text = read_text(entry.path());
    text[text.size() / 2] ^= 1;
    write_text(entry.path(), text);
  }
  EXPECT_EQ(files, 1);
  expect_whole();
  std::filesystem::remove_all(cache_home() / "druse");
  write_text(cache_home() / "druse", "not a folder");
  expect_whole();
  std::filesystem::remove(cache_home() / "druse");
}

TEST(PseudoSets, PressureAndShortBondsCallForTheHarderOne) {
  const auto name_for = [](const char* engine, const char* formula, double gpa, const Structure* structure = nullptr) {
    return load_last_engine(Table(engine, "engine"), {Composition::parse(formula), gpa * units::gpa, structure}).name;
  };
  const Structure squeezed = primitive_magnesia(3.2);
  EXPECT_THAT(name_for("dft:coarse", "MgO", 0), HasSubstr("soft"));
  EXPECT_THAT(name_for("dft:coarse", "SiO2", 20), HasSubstr("soft"));
  EXPECT_THAT(name_for("dft:medium", "MgO", 0), HasSubstr("standard"));
  EXPECT_THAT(name_for("dft:coarse", "MgO", 500), HasSubstr("standard"));
  EXPECT_THAT(name_for("dft:coarse", "MgO", 0, &squeezed), HasSubstr("standard"));
  EXPECT_THAT(name_for("dft:coarse", "H2O", 0), HasSubstr("standard"));
  EXPECT_THAT(name_for("dft:medium", "Gd2O3", 0), HasSubstr("GTH and standard"));
  EXPECT_THAT(engine_from("dft", "MgO")->evaluate(primitive_magnesia(2.2), {}).breakdown, HasSubstr("overlaps"));
}

TEST(PseudoSets, TheSoftOneIsNearTheStandardInIonicSolids) {
  for (const auto& [cation, anion, edge] : {std::tuple("Na", "F", 4.68), {"Li", "F", 4.05}, {"Mg", "O", 4.24}}) {
    Structure structure = primitive_magnesia(edge);
    structure.elements = {element(cation), element(anion)};
    const auto volume_with = [&](const std::string& set) {
      const auto engine = engine_from("kind = 'dft'\naccuracy = 'coarse'\nkpoints = [3, 3, 3]\npseudo = " + set,
                                      structure.composition().formula());
      const auto [start, symmetry] = made_symmetric(structure, FoundSymmetry(structure, 1e-3).operations(), 1e-3);
      return relax(*engine, start, symmetry, {}).structure.volume();
    };
    EXPECT_NEAR(volume_with("'soft'") / volume_with("'standard'"), 1, 0.08) << cation << anion;
  }
}

TEST(PseudoSets, NoResultOfFullAccuracyIsPastTheLimit) {
  const auto engine = engine_from("kind = 'dft'\naccuracy = 'coarse'\nkpoints = [1, 1, 1]", "MgO");
  EXPECT_THAT(engine->evaluate(primitive_magnesia(2.9), {.force_tolerance = 1e-9}).breakdown, HasSubstr("overlaps"));
}

TEST(PseudoSets, TheStoreRecordsWhichWereUsed) {
  const Scratch folder;
  const auto file =
      folder.file("s.toml",
                  "formula = 'Al'\nunits = 1\ngroups = 225\nmax_relaxations = 1\nguide = 'none'\n[engine]\nkind = "
                  "'dft'\naccuracy = 'medium'\nkspacing = 0.8");
  ASSERT_EQ(run(folder, {"search", file, "--out", "run"}).exit_code, 0);
  const Document recorded = open_store(folder / "run")->settings()["engine"][0]["pseudo"]["Al"];
  const Document made = run(folder, {"pseudo", "Al", "--json"}).json();
  EXPECT_EQ(recorded["hash"], made["hash"]);
  EXPECT_EQ(recorded["recipe"], made["recipe"]);
}

}  // namespace
}  // namespace druse::test
