#include <numbers>

#include "base/units.hpp"
#include "formats/structure_file.hpp"
#include "random_nep.hpp"
#include "search/generator.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

struct Model {
  std::string name;
  std::string engine;
  std::string formula;
};

std::ostream& operator<<(std::ostream& stream, const Model& model) { return stream << model.name; }

const std::string ionic_with_every_term = R"(kind = "pair"
cutoff = 11
shift = true
charges = { Si = 2.4, O = -1.2 }
morse = { "Si-O" = { D = 0.34, a = 2.0, r0 = 2.1 } }
buckingham = { "O-O" = { A = 1388.8, rho = 0.3623, C = 20 } }
lennard_jones = { "Si-Si" = { epsilon = 0.001, sigma = 2.2 } }
repulsion12 = { "O-Si" = 1.0, "O-O" = 22 })";

const std::string ionic_with_short_cutoff = R"(kind = "pair"
cutoff = 3.2
shift = true
charges = { Si = 2, O = -1 }
buckingham = { "Si-O" = { A = 1500, rho = 0.25, C = 3 } })";

class EveryEngine : public ::testing::TestWithParam<Model> {
 protected:
  Evaluation evaluate(const Structure& structure, const Request& request = {}) {
    return engine_->evaluate(structure, request);
  }

  SymmetricStructure crystal(Random& random, std::vector<int> groups) const {
    return random_crystal(GetParam().formula,
                          random.pick(possible_groups(Composition::parse(GetParam().formula), std::move(groups))),
                          random);
  }

  void reset() { engine_->reset(); }

 private:
  Scratch scratch_;
  std::unique_ptr<Engine> engine_ = engine_from(
      GetParam().engine.starts_with("nep") ? scratch_.file("nep.txt", GetParam().engine) : GetParam().engine,
      GetParam().formula);
};

TEST_P(EveryEngine, ForcesAndStressAreDerivativesOfTheEnergy) {
  for_all(4, [&](Random& random) {
    const Structure structure = crystal(random, {1}).structure;
    std::vector<Vec3> moves(structure.size());
    for (Vec3& move : moves) move = random.normal_vector();
    const Vec3 u = random.normal_vector().normalized();
    const Vec3 v = random.normal_vector().normalized();
    const auto slope = [&](double move, double strain) {
      const auto energy_at = [&](double step) {
        Structure changed = structure;
        for (int atom = 0; atom < changed.size(); ++atom)
          changed.fractional[atom] += step * move * structure.lattice.inverse() * moves[atom];
        changed.lattice += step * strain * u * v.transpose() * changed.lattice;
        return evaluate(changed).energy;
      };
      constexpr double step = 2e-5;
      return (energy_at(step) - energy_at(-step)) / (2 * step);
    };
    on_every_simd_target([&] {
      reset();
      const Evaluation here = evaluate(structure);
      double along_moves = 0;
      for (int atom = 0; atom < structure.size(); ++atom) along_moves -= here.forces[atom].dot(moves[atom]);
      const double along_strain = structure.volume() * u.dot(here.stress * v);
      EXPECT_NEAR(slope(1, 0), along_moves, 0.005 + 1e-5 * std::abs(along_moves));
      EXPECT_NEAR(slope(0, 1), along_strain, 0.005 + 1e-5 * std::abs(along_strain));
    });
  });
}

TEST_P(EveryEngine, TheChoiceOfCellDoesNotMatter) {
  for_all(4, [&](Random& random) {
    const Structure structure = crystal(random, {1}).structure;
    const Evaluation small = evaluate(structure);
    const int copies = 1 + random.below(4);  // up to several hundred atoms, where Coulomb sums go on a mesh
    const Structure large = repeated(structure, copies, copies, copies);
    const Evaluation same = evaluate(large);
    EXPECT_NEAR(same.energy / large.size(), small.energy / structure.size(), 5e-6);
    EXPECT_LT((same.forces.back() - small.forces.back()).norm(), 1e-4);
    EXPECT_LT((same.stress - small.stress).norm() / units::gpa, 2e-3);
    const Evaluation skewed = evaluate(disguised(structure, random));
    EXPECT_NEAR(skewed.energy, small.energy, 1e-5);
    EXPECT_NEAR(skewed.forces[0].norm(), small.forces[0].norm(), 5e-5);
  });
}

TEST_P(EveryEngine, TheAsymmetricUnitGivesTheWholeCell) {
  for_all(15, [&](Random& random) {
    const auto [structure, symmetry] = crystal(random, {2, 9, 14, 36, 62, 76, 88, 136, 148, 176, 186});
    const Evaluation whole = evaluate(structure);
    const Evaluation reduced = evaluate(structure, {&symmetry});
    EXPECT_NEAR(reduced.energy / structure.size(), whole.energy / structure.size(), 5e-6);
    EXPECT_LT(largest_difference(reduced.forces, whole.forces), 1e-4);
    EXPECT_LT((reduced.stress - whole.stress).norm() / units::gpa, 3e-3);
  });
}

TEST_P(EveryEngine, ResetForgetsThePast) {
  Random random(3);
  const Structure structure = crystal(random, {1}).structure;
  const Evaluation first = evaluate(structure);
  evaluate(repeated(jiggled(structure, 0.1, random), 2, 1, 1), {nullptr, 0.1});
  evaluate(jiggled(structure, 0.05, random));
  reset();
  EXPECT_EQ(evaluate(structure).energy, first.energy);
  EXPECT_EQ(evaluate(structure).forces, first.forces);
}

INSTANTIATE_TEST_SUITE_P(
    Engines, EveryEngine,
    ::testing::Values(Model{"EveryPairTerm", ionic_with_every_term, "Si4O8"},
                      Model{"ShortCutoff", ionic_with_short_cutoff, "Si4O8"},
                      Model{"Nep", RandomNep{.l_max = {5, 2, 1, 1, 1, 1, 1}}.as_nep4(), "Mg4Si4O4"},
                      Model{"NepOfTwoLayers", RandomNep{.zbl = "0 0", .second_layer = 7}.as_version_1(), "Si4O8"},
                      Model{"Tersoff", "SiC.tersoff", "Si4C8"}, Model{"TersoffExponential", "GaN.tersoff", "Ga4N4"},
                      Model{"StillingerWeber", "GaN.sw", "Ga4N4"}, Model{"EamAlloy", "NiAlH_jea.eam.alloy", "Ni4Al4H4"},
                      Model{"EamFinnisSinclair", "CuZr_mm.eam.fs", "Cu4Zr4"},
                      Model{"EamMixed", "file = ['Cu_u3.eam', 'Ag_u3.eam']", "Cu4Ag4"}),
    ::testing::PrintToStringParamName());

void expect_agreement(const Path& folder) {
  SCOPED_TRACE(folder);
  const Structure structure = read_structures(folder / "structure.extxyz").at(0);
  const Document lammps = Document::parse(read_text(folder / "expected.json"));
  const auto vectors = [](const Document& rows, double unit) {
    std::vector<Vec3> all;
    for (const Document& row : rows) all.emplace_back(unit * Vec3(row.get<std::array<double, 3>>().data()));
    return all;
  };
  const Evaluation own =
      engine_from(folder / "engine.toml", structure.composition().formula())->evaluate(structure, {});
  EXPECT_NEAR(own.energy, lammps["energy_ev"].get<double>(), 5e-6 * structure.size());
  EXPECT_LT(largest_difference(own.forces, vectors(lammps["forces_ev_per_a"], 1)), 5e-5);
  EXPECT_LT(largest_difference({own.stress.col(0), own.stress.col(1), own.stress.col(2)},
                               vectors(lammps["stress_gpa"], units::gpa)),
            1e-3 * units::gpa);
}

TEST(Engines, AgreeWithLammps) {
  int cases = 0;
  for (const auto& entry : std::filesystem::directory_iterator(reference(""))) {
    if (!entry.path().filename().string().starts_with("ff-")) continue;
    on_every_simd_target([&] { expect_agreement(entry.path()); });
    ++cases;
  }
  EXPECT_GE(cases, 7);
}

TEST(PairEngine, GivesMadelungsConstant) {
  const auto engine =
      engine_from("kind = 'pair'\ncutoff = 5\ncharges = { Na = 1, Cl = -1 }\nrepulsion12 = { Na-Cl = 0 }", "NaCl");
  on_every_simd_target([&] {
    for (const int copies : {1, 3, 7}) {
      const Structure salt = repeated(rock_salt(5.64), copies, copies, copies);
      const double per_pair = engine->evaluate(salt, {}).energy * 2 / salt.size();
      EXPECT_NEAR(-per_pair * 2.82 / units::coulomb, 1.747564594633, 1e-6) << copies;
    }
  });
}

TEST(PairEngine, TruncatesUnlessShifted) {
  Structure dimer;
  dimer.lattice = 40 * Mat3::Identity();
  dimer.add(element("Ar"), Vec3::Zero());
  dimer.add(element("Ar"), {3.3 / 40, 0, 0});
  const std::string terms = "kind = 'pair'\ncutoff = 4\nmorse = { Ar-Ar = { D = 0.5, a = 1.2, r0 = 3 } }\n";
  const auto morse = [](double r) { return 0.5 * (square(1 - std::exp(-1.2 * (r - 3))) - 1); };
  EXPECT_NEAR(engine_from(terms, "Ar")->evaluate(dimer, {}).energy, morse(3.3), 1e-10);
  EXPECT_NEAR(engine_from(terms + "shift = true", "Ar")->evaluate(dimer, {}).energy, morse(3.3) - morse(4), 1e-10);
}

TEST(PairEngine, RoughSumsAreCloseAndSayThatTheyAreRough) {
  const auto engine = engine_from(repository() / "examples/tio2.toml", "TiO2");
  for_all(6, [&](Random& random) {
    const Structure structure = jiggled(repeated(rutile(), 1 + random.below(7), 1 + random.below(7), 5), 0.1, random);
    const Evaluation full = engine->evaluate(structure, {});
    on_every_simd_target([&] {
      const Evaluation rough = engine->evaluate(structure, {nullptr, 0.03});
      EXPECT_TRUE(rough.is_rough && !full.is_rough);
      EXPECT_NEAR(rough.energy, full.energy, 5e-3 * structure.size());
      EXPECT_LT(largest_difference(rough.forces, full.forces), 0.03);
    });
  });
}

TEST(PairEngine, SeesBuckinghamsCatastrophe) {
  const auto engine = engine_from(reference("search-y2o3-40/search.toml"), "Y2O3");
  Random random(1);
  Structure structure = random_crystal("Y2O3", 1, random).structure;
  EXPECT_EQ(engine->evaluate(structure, {}).breakdown, "");
  std::vector<int> oxygens;
  for (int atom = 0; atom < structure.size(); ++atom) {
    if (structure.elements[atom] == element("O")) oxygens.push_back(atom);
  }
  structure.fractional[oxygens[0]] = structure.fractional[oxygens[1]] + structure.lattice.inverse() * Vec3(0.8, 0, 0);
  EXPECT_THAT(engine->evaluate(structure, {}).breakdown, HasSubstr("collapses"));
}

TEST(Catalogue, RefusesWhatCannotBeRight) {
  const auto refusal = [](const std::string& engine, const std::string& formula) {
    return error_of([&] { engine_from(engine, formula); });
  };
  const std::string tio2 = repository() / "examples/tio2.toml";
  EXPECT_THAT(refusal(tio2, "Ti2O3"), HasSubstr("net charge of +1.098"));
  EXPECT_THAT(refusal(tio2, "ZrO2"), HasSubstr("Zr has no charge"));
  EXPECT_THAT(refusal("kind = 'pair'\ncutoff = 5\nrepulsion12 = { Ni-Ni = 1, P-P = 1 }", "NiP"), HasSubstr("\"P-Ni\""));
  EXPECT_THAT(refusal("kind = 'pair'\ncutof = 5", "Ar"), HasSubstr("did you mean 'cutoff'"));
  EXPECT_THAT(refusal("kind = 'pair'\ncutoff = 5\nbuckingham = { Ar-Ar = { A = 1, rh0 = 1 } }", "Ar"),
              HasSubstr("did you mean 'rho'"));
  EXPECT_THAT(refusal("kind = 'tersof'", "Si"), HasSubstr("did you mean 'tersoff'"));
  EXPECT_THAT(refusal("Si.tersoff", "SiC"), HasSubstr("no parameters for C"));
  EXPECT_THAT(refusal("Cu_u3.eam", "Ni"), HasSubstr("no parameters for Ni"));
  EXPECT_THAT(refusal("SiCGe.tersoff", "Si"), HasSubstr("several kinds of Si"));
  EXPECT_THAT(refusal("Si.pot", "Si"), HasSubstr("not a known kind"));
  EXPECT_THAT(refusal("kind = 'eam'\nfile = 'PdHHe.eam.he'", "Pd"), HasSubstr("another style"));
  EXPECT_THAT(refusal("kind = 'tersoff'\nfile = 'SiC.tersoff.zbl'", "Si"), HasSubstr("another style"));
  EXPECT_THAT(refusal("NiAlH_jae.eam.alloy", "Ni"), HasSubstr("did you mean 'NiAlH_jea.eam.alloy'"));

  const Scratch scratch;
  const std::string numbers = " 2.17 2.1 1.8 21 1.2 -0.33 7.05 0.6 4 0 0\n";
  EXPECT_THAT(refusal(scratch.file("two.sw", "Si Si Si" + numbers + "C C C" + numbers), "SiC"),
              HasSubstr("no entry for C C Si"));
  const std::string table = "6 5 4 3 2 1\n";
  const std::string nickel = "\n\n\n1 Ni\n6 0.1 6 1 5\n28 58.7 3.5 fcc\n" + table + table + table;
  EXPECT_EQ(refusal(scratch.file("plain.eam.alloy", nickel), "Ni"), "no error");
  EXPECT_THAT(refusal(scratch.file("angular.eam.alloy", nickel + table + table), "Ni"),
              HasSubstr("more tables follow"));
  EXPECT_THAT(refusal(scratch.file("short.eam", "title\n29 63.5 3.6 FCC\n10 0.1 10 0.5 4.5\n1 2 3\n"), "Cu"),
              HasSubstr("cut short"));
}

}  // namespace
}  // namespace druse::test
