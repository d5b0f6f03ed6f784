#include <csignal>
#include <thread>

#include "api/one_structure.hpp"
#include "base/units.hpp"
#include "engines/dft/k_points.hpp"
#include "formats/structure_file.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

std::unique_ptr<Engine> dft_for(const Structure& structure, const std::string& keys) {
  return engine_from("kind = \"dft\"\npseudo = \"gth\"\n" + keys, structure.composition().formula(), &structure);
}

Evaluation by_dft(const Structure& structure, const std::string& keys) {
  Evaluation evaluation = dft_for(structure, keys)->evaluate(structure, {});
  EXPECT_EQ(evaluation.breakdown, "");
  return evaluation;
}

void expect_same(const Evaluation& a, const Evaluation& b, double looseness = 1) {
  EXPECT_NEAR(a.energy, b.energy, 1e-5 * looseness);
  EXPECT_LT(largest_difference(a.forces, b.forces), 1e-4 * looseness);
  EXPECT_LT((a.stress - b.stress).cwiseAbs().maxCoeff() / units::gpa, 2e-3 * looseness);
}

Structure cell_of(const std::string& lattice, const std::string& atoms) {
  return structure_in("x.vasp", "x\n1\n" + lattice + "\n" + atoms + "\n");
}

Structure silicon() { return cell_of("0 2.73 2.73\n2.73 0 2.73\n2.73 2.73 0", "Si\n2\nDirect\n0 0 0\n.25 .25 .25"); }
Structure aluminium() { return cell_of("0 2 2\n2 0 2\n2 2 0", "Al\n1\nDirect\n0 0 0"); }

const std::string quick = "ecut = \"12 Ry\"\ntolerance = 1e-11\n";

class DftReference : public testing::TestWithParam<const char*> {};

TEST_P(DftReference, AgreesWithQuantumEspresso) {
  const Path folder = reference(GetParam());
  const Document wanted = Document::parse(read_text(folder / "expected.json"));
  const Structure structure = read_structures(folder / "structure.extxyz").at(0);
  const Document got =
      describe(engine_for(Table((folder / "engine.toml").string(), "engine"), structure)->evaluate(structure, {}));
  EXPECT_NEAR(got["energy_ev"], wanted["energy_ev"], 1e-4 * structure.size());
  EXPECT_NEAR(got.value("magnetization_bohr", 0.0), wanted.value("magnetization_bohr", 0.0), 0.01);
  for (const auto& [key, limit] : {std::pair("forces_ev_per_a", 5e-4), {"stress_gpa", 0.03}}) {
    for (std::size_t i = 0; i < 3 * wanted[key].size(); ++i)
      EXPECT_NEAR(got[key][i / 3][i % 3], wanted[key][i / 3][i % 3], limit) << key;
  }
}

INSTANTIATE_TEST_SUITE_P(, DftReference,
                         testing::Values("dft-si2", "dft-si8-candidate", "dft-si64-gamma", "dft-tih2-gth",
                                         "dft-sic-upf1", "dft-mg-core", "dft-c2-spin", "dft-si-pbesol"));

TEST(Dft, ForcesAndStressAreTheSlopesOfTheFreeEnergy) {
  Random random(1);
  const Structure start =
      jiggled(cell_of("3.1 .2 .1\n-.3 3.4 .4\n.2 .1 3.3", "Al Si\n1 1\nDirect\n0 0 0\n.5 .45 .55"), 0.1, random);
  const auto engine = dft_for(
      start, "ecut = \"12 Ry\"\nkpoints = [2, 1, 3]\nmoments = { Al = 1 }\nsmearing_width = 0.5\ntolerance = 1e-14");
  const Evaluation middle = engine->evaluate(start, {});
  const Vec3 move = random.normal_vector();
  const Mat3 strain = move * move.transpose() + Mat3::Identity();
  const auto energy_at = [&](double shift, double stretch) {
    Structure structure = start;
    structure.fractional[0] += shift * start.lattice.inverse() * move;
    structure.fractional[1] -= shift * start.lattice.inverse() * move;
    structure.lattice += stretch * strain * start.lattice;
    return engine->evaluate(structure, {}).energy;
  };
  EXPECT_NEAR((energy_at(-1e-4, 0) - energy_at(1e-4, 0)) / 2e-4, (middle.forces[0] - middle.forces[1]).dot(move), 1e-5);
  EXPECT_NEAR((energy_at(0, 1e-6) - energy_at(0, -1e-6)) / 2e-6,
              start.volume() * middle.stress.cwiseProduct(strain).sum(), 1e-4);
}

TEST(DftSymmetry, PerfectCrystalsHaveNoForcesOnReducedMeshes) {
  const Structure hcp = cell_of("2.86 0 0\n-1.43 2.476832654823 0\n0 0 4.7", "Al\n2\nDirect\n1/3 2/3 .25\n2/3 1/3 .75");
  for (const auto& [structure, points] : {std::pair(silicon(), 8), {hcp, 12}}) {
    const Evaluation evaluation = by_dft(structure, quick + "kpoints = [4, 4, 4]");
    EXPECT_EQ(evaluation.details["dft"]["irreducible_kpoints"], points);
    EXPECT_LT(evaluation.forces[0].norm(), 1e-12);
  }
}

TEST(DftSymmetry, ChangesNoAnswer) {
  Random random(4);
  Structure moved = repeated(silicon(), 2, 1, 1);
  moved.fractional[0] += Vec3(0.01, 0.02, 0.02);
  const Structure inverted = cell_of("3.9 .2 .1\n-.3 4 .4\n.2 .1 4.3", "Si\n2\nDirect\n.1 .2 .17\n-.1 -.2 -.17");
  const Structure typed = cell_of("3.8500 0 0\n-1.9250 3.3342 0\n0 0 6.36",
                                  "Si\n4\nDirect\n.3333 .6667 .06\n.6667 .3333 .56\n.3333 .6667 .44\n.6667 .3333 .94");
  const std::vector<std::tuple<Structure, std::string, bool>> cases = {
      {silicon(), "[2, 3, 2]", true},
      {diamond("Si", 5.4), "[2, 2, 1]", true},
      {repeated(aluminium(), 3, 1, 1), "[1, 3, 3]", true},
      {moved, "[1, 2, 2]", true},
      {inverted, "[2, 2, 3]", true},
      {typed, "[3, 3, 1]", false},
      {random_crystal("Si3", 152, random).structure, "[3, 3, 2]", true}};
  for (const auto& [structure, mesh, is_symmetric] : cases) {
    SCOPED_TRACE(mesh);
    const std::string keys = fmt::format("{}xc = 'lda'\nkpoints = {}", quick, mesh);
    const Evaluation symmetric = by_dft(structure, keys);
    EXPECT_TRUE(!is_symmetric || symmetric.details["dft"]["operations"] > 1);
    expect_same(symmetric, by_dft(structure, keys + "\nsymmetry = false"), 3);
  }
}

TEST(DftSymmetry, ASupercellOrOtherAxesGiveTheSameCrystal) {
  Random random(2);
  const Structure start = jiggled(silicon(), 0.1, random);
  const Evaluation small = by_dft(start, quick + "xc = \"lda\"\nkpoints = [2, 2, 2]");
  EXPECT_NEAR(by_dft(repeated(start, 2, 1, 2), quick + "xc = \"lda\"\nkpoints = [1, 2, 1]").energy / 4, small.energy,
              3e-4);
  const Evaluation skewed = by_dft(disguised(start, random), quick + "xc = \"lda\"\nkpoints = [2, 2, 2]");
  EXPECT_NEAR(skewed.energy, small.energy, 3e-4);
  EXPECT_NEAR(skewed.forces[0].norm(), small.forces[0].norm(), 1e-3);
  EXPECT_NEAR(skewed.stress.trace() / units::gpa, small.stress.trace() / units::gpa, 0.02);
}

TEST(DftSymmetry, MeshesFromASpacingKeepItAndTheirWeightsAddUp) {
  for_all(30, [](Random& random) {
    const auto [structure, symmetry] = random_crystal("Si48", 1 + random.below(194), random);
    const double spacing = random.uniform(0.15, 0.6);
    const KMesh mesh = KMesh::with_spacing(structure.lattice, spacing, symmetry.operations());
    for (const Operation& operation : symmetry.operations()) EXPECT_TRUE(mesh.is_kept_by(operation));
    const Vec3 steps = 2 * std::numbers::pi *
                       structure.lattice.inverse().rowwise().norm().cwiseQuotient(mesh.divisions.cast<double>());
    EXPECT_LT(steps.maxCoeff(), 1.001 * spacing);
    double total = 0;
    for (const auto& point : mesh.reduced_by(symmetry.operations())) total += point.weight;
    EXPECT_NEAR(total, 1, 1e-12);
  });
}

TEST(DftSpin, SymmetryRespectsTheStartingMoments) {
  const Structure stretched = cell_of("3 0 0\n0 3 0\n0 0 3", "H\n2\nDirect\n0 0 0\n.5 .5 .5");
  const std::string keys = "ecut = \"20 Ry\"\ntolerance = 1e-10\nkpoints = [2, 2, 2]\n";
  const Evaluation opposed = by_dft(stretched, keys + "moments = [1, -1]");
  const Evaluation aligned = by_dft(stretched, keys + "moments = { H = 1 }");
  EXPECT_NEAR(opposed.details["magnetization_bohr"], 0, 1e-4);
  EXPECT_GT(aligned.details["magnetization_bohr"], 1.5);
  EXPECT_LT(opposed.energy, by_dft(stretched, keys).energy - 0.3);
  EXPECT_EQ(2 * opposed.details["dft"]["operations"].get<int>(), aligned.details["dft"]["operations"]);
  expect_same(opposed, by_dft(stretched, keys + "moments = [1, -1]\nsymmetry = false"), 5);
  EXPECT_NEAR(by_dft(stretched, keys + "moments = [1, 1]\nsmearing = \"none\"").details["magnetization_bohr"], 2, 1e-6);
}

TEST(DftSpin, IsOnByDefaultWhereItMayMatter) {
  for (const auto& [symbols, has_spin] :
       {std::pair("O O", true), {"O H", false}, {"V H", true}, {"Ni H", true}, {"Gd H", true}, {"Ti H", false}}) {
    const Structure structure = cell_of("3 0 0\n0 3 0\n0 0 3", symbols + std::string("\n1 1\nDirect\n0 0 0\n.5 .5 .5"));
    EXPECT_EQ(by_dft(structure, "ecut = \"15 Ry\"\nkpoints = [1, 1, 1]\ntolerance = 1")
                  .details.contains("magnetization_bohr"),
              has_spin)
        << symbols;
  }
}

TEST(Dft, OnlyAWideGapGetsTheSparseMesh) {
  const Structure carbon = cell_of("0 1.78 1.78\n1.78 0 1.78\n1.78 1.78 0", "C\n2\nDirect\n0 0 0\n.25 .25 .25");
  const std::string keys = "ecut = \"30 Ry\"\nxc = \"lda\"\n";
  const Evaluation sparse = by_dft(carbon, keys + "accuracy = \"medium\"");
  const Evaluation dense = by_dft(carbon, keys + "kspacing = 0.22");
  EXPECT_EQ(sparse.details["dft"]["kpoints"][0], 8);
  EXPECT_EQ(dense.details["dft"]["kpoints"][0], 14);
  EXPECT_NEAR(sparse.energy, dense.energy, 4e-3);
  EXPECT_EQ(by_dft(aluminium(), "ecut = \"8 Ry\"\naccuracy = \"medium\"").details["dft"]["kpoints"][0], 13);
}

TEST(Dft, ACellWithFewerWavesThanBandsIsSolved) {
  const Structure dense = cell_of("0 .8 .8\n.8 0 .8\n.8 .8 0", "H\n1\nDirect\n0 0 0");
  const std::string keys = "ecut = \"20 Ry\"\nxc = \"lda\"\n";
  EXPECT_NEAR(by_dft(dense, keys + "kpoints = [4, 4, 4]").energy,
              by_dft(repeated(dense, 2, 2, 2), keys + "kpoints = [2, 2, 2]").energy / 8, 1e-3);
}

TEST(Dft, SaysWhenFixedOccupationsMeetAMetal) {
  const Scratch folder;
  const auto file = folder.file("al.vasp", format_structure(Format::poscar, repeated(aluminium(), 2, 1, 1), {}));
  const auto engine =
      folder.file("e.toml", "[engine]\nkind = 'dft'\necut = '10 Ry'\nkpoints = [2, 3, 3]\nsmearing = 'none'");
  EXPECT_THAT(run(folder, {"energy", file, "--engine", engine}).errors, HasSubstr("needs a smearing"));
}

TEST(Dft, ARelaxationThatIsKilledLeavesItsLastStep) {
  const Scratch folder;
  Random random(1);
  const auto file =
      folder.file("si.vasp", format_structure(Format::poscar, jiggled(diamond("Si", 5.4), 0.3, random), {}));
  const Process relaxation(folder,
                           {"relax", file, "--engine", "dft:coarse", "--out", "out.vasp", "--force-tolerance", "1e-9"});
  while (!std::filesystem::exists(folder / "unfinished-out.vasp"))
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  relaxation.send(SIGKILL);
  EXPECT_EQ(read_structures(folder / "unfinished-out.vasp").at(0).size(), 2);
}

TEST(Dft, AddsBandsWhenTheHighestIsOccupied) {
  const std::string keys =
      quick + "kpoints = [2, 2, 2]\nsmearing = \"fermi-dirac\"\nsmearing_width = 4\nxc = \"lda\"\n";
  const Evaluation hot = by_dft(aluminium(), keys);
  EXPECT_GT(hot.details["dft"]["bands"], 8);
  // Twice the cell starts with the same eight bands, for twice the states.
  std::string halved = keys;
  halved.replace(halved.find("[2,"), 3, "[1,");
  EXPECT_NEAR(by_dft(repeated(aluminium(), 2, 1, 1), halved).energy / 2, hot.energy, 3e-3);
}

TEST(Dft, RetriesAStalledScfAndNeverUsesAFailedOne) {
  const std::string keys = quick + "kpoints = [2, 2, 2]\n";
  const Evaluation usual = by_dft(silicon(), keys);
  const int needed = usual.details["dft"]["iterations"];
  const Evaluation retried = by_dft(silicon(), keys + fmt::format("max_iterations = {}", needed - 1));
  EXPECT_GE(retried.details["dft"]["iterations"], needed);
  expect_same(retried, usual);

  const Scratch folder;
  const auto file = folder.file("si.cif", format_structure(Format::cif, silicon(), {}));
  const auto engine = folder.file("e.toml", "[engine]\nkind = \"dft\"\npseudo = \"gth\"\nmax_iterations = 1\n" + keys);
  for (const auto* command : {"energy", "relax"}) {
    const Finished failed = run(folder, {command, file, "--engine", engine});
    EXPECT_EQ(failed.exit_code, 2);
    EXPECT_EQ(failed.output, "");
    EXPECT_THAT(failed.errors, HasSubstr("SCF did not converge"));
  }
}

TEST(Dft, GivesTheSameBitsOnAnyThreadsAndAfterAReset) {
  Random random(3);
  const Structure structure = jiggled(diamond("Si", 5.4), 0.1, random);
  for (const auto* mesh : {"[1, 1, 1]", "[3, 1, 1]"}) {
    const auto engine = dft_for(structure, fmt::format("ecut = \"30 Ry\"\nkpoints = {}", mesh));
    const Evaluation first = engine->evaluate(structure, {});
    engine->reset();
    engine->attach({.threads = 3});
    const Evaluation& second = engine->evaluate(structure, {});
    EXPECT_EQ(second.energy, first.energy);
    EXPECT_EQ(second.forces, first.forces);
    EXPECT_EQ(second.stress, first.stress);
  }
}

TEST(Dft, StartsFromTheLastStepAndStopsWhereTheForcesAllow) {
  Random random(6);
  const Structure first = jiggled(silicon(), 0.1, random);
  Structure second = jiggled(first, 0.005, random);
  second.lattice *= 1.002;
  const std::string keys = quick + "kpoints = [2, 2, 2]";
  const Evaluation fresh = by_dft(second, keys);
  const auto engine = dft_for(first, keys);
  engine->evaluate(first, {});
  const Evaluation carried = engine->evaluate(second, {});
  expect_same(carried, fresh);
  EXPECT_LT(carried.details["dft"]["iterations"], fresh.details["dft"]["iterations"]);

  engine->reset();
  const Evaluation& rough = engine->evaluate(second, {.force_tolerance = 0.03});
  EXPECT_TRUE(rough.is_rough);
  EXPECT_LT(rough.details["dft"]["iterations"], fresh.details["dft"]["iterations"]);
  EXPECT_LT(largest_difference(rough.forces, fresh.forces), 0.03);
}

TEST(Dft, ARelaxationEndsAtThePressureOfAFreshBasis) {
  const Scratch folder;
  Structure start = silicon();
  start.lattice *= 1.08;
  // At so low a cut-off, the basis of the first cell would end several GPa away.
  const auto engine =
      folder.file("e.toml", "[engine]\nkind = \"dft\"\npseudo = \"gth\"\necut = \"10 Ry\"\nkspacing = 0.5");
  const auto file = folder.file("si.vasp", format_structure(Format::poscar, start, {}));
  ASSERT_EQ(run(folder, {"relax", file, "--engine", engine, "--pressure", "8", "--out", "out.vasp", "--json"})
                .json()["converged"],
            true);
  const Document fresh = run(folder, {"energy", "out.vasp", "--engine", engine, "--json"}).json();
  for (int axis = 0; axis < 3; ++axis) EXPECT_NEAR(fresh["stress_gpa"][axis][axis], -8, 0.05);
}

TEST(Dft, RefusesWhatWouldGoWrong) {
  const auto refusal = [](const Structure& structure, const std::string& keys) {
    return error_of([&] {
      engine_from("kind = \"dft\"\n" + keys, structure.composition().formula(), &structure)->evaluate(structure, {});
    });
  };
  const std::string lda_silicon =
      fmt::format("pseudo = {{ Si = \"{}\", Al = \"gth\" }}\n", espresso_pseudo("Si.pz-vbc.UPF").string());
  const Structure alloy = cell_of("3 0 0\n0 3 0\n0 0 3", "Al Si\n1 1\nDirect\n0 0 0\n.5 .5 .5");
  EXPECT_THAT(refusal(silicon(), lda_silicon + "xc = \"pbe\""),
              AllOf(HasSubstr("Si.pz-vbc.UPF"), HasSubstr("lda, not pbe")));
  EXPECT_EQ(refusal(alloy, lda_silicon + "ecut = \"6 Ry\"\nkpoints = [1, 1, 1]"), "no error");
  EXPECT_THAT(refusal(silicon(), "ecut = 30"), HasSubstr("\"30 Ry\""));
  EXPECT_THAT(refusal(silicon(), "moments = { Fe = 1 }"), HasSubstr("none of its elements"));
  EXPECT_THAT(error_of([] { engine_from("kind = 'dft'\nmoments = [1, -1]", "Al2"); }), HasSubstr("by element"));
  EXPECT_THAT(refusal(silicon(), "pseudo = \"gth\"\nxc = \"pbesol\""), HasSubstr("pbe, not pbesol"));
  EXPECT_THAT(refusal(silicon(), "xc = \"pbesoll\""), HasSubstr("did you mean 'pbesol'"));
  EXPECT_THAT(refusal(silicon(), "ecut = \"60 GPa\""), HasSubstr("Ry"));
  EXPECT_THAT(refusal(silicon(), "kpoints = [4, 4]"), HasSubstr("three whole numbers"));
  EXPECT_THAT(refusal(silicon(), "moments = [1]"), HasSubstr("for 2 atoms"));
  EXPECT_THAT(refusal(silicon(), "moments = { Si = 1 }\nspin = false"), HasSubstr("spin is off"));
  EXPECT_THAT(refusal(aluminium(), "pseudo = \"gth\"\nsmearing = \"none\""), HasSubstr("use a smearing"));
  EXPECT_THAT(refusal(repeated(silicon(), 16, 16, 16), "pseudo = \"gth\"\necut = \"200 Ry\""),
              AllOf(HasSubstr("needs about"), HasSubstr("GB")));
  EXPECT_THAT(refusal(silicon(), "pseudo = \"gth\"\nmemory = 0.001"), HasSubstr("is allowed"));
}

const std::string small_dft_search =
    "formula = \"Si2\"\nunits = 2\ngroups = \"141,166,191,194,227\"\nmax_relaxations = 8\nfinalists = 1\n"
    "guide = \"none\"\n"
    "[engine]\nkind = \"dft\"\npseudo = \"gth\"\nxc = \"lda\"\nkspacing = 0.6\nkeep = 3\n";

TEST(DftSearch, SendsFewerThroughEachAccuracyAndRanksThemApart) {
  const Scratch folder;
  const Finished search = run(folder, {"search", folder.file("s.toml", small_dft_search), "--out", "run", "--json"});
  ASSERT_EQ(search.exit_code, 0) << search.errors;
  EXPECT_THAT(search.errors, HasSubstr("coarse DFT (GTH potentials), then medium DFT (GTH potentials), then fine DFT"));
  EXPECT_EQ(search.json()["best"]["space_group"], 227);
  EXPECT_GT(search.json()["dft_evaluations"], 8);
  const auto ranked = [&](const char* stage) {
    return run(folder, {"list", "run", "--stage", stage, "--json"}).json()["structures"];
  };
  EXPECT_GT(ranked("1").size(), 2);
  EXPECT_LT(ranked("2").size(), ranked("1").size());
  ASSERT_EQ(ranked("3").size(), 1);
  EXPECT_EQ(ranked("3")[0]["enthalpy_ev_per_atom"], search.json()["best"]["enthalpy_ev_per_atom"]);
}

TEST(DftSearch, AnInterruptionAbandonsTheRelaxationsUnderWay) {
  const Scratch folder;
  // Each candidate would take hours.
  const auto file = folder.file(
      "s.toml",
      "formula = \"Si16\"\nunits = 16\ngroups = 1\nforce_tolerance = 1e-9\nmax_evaluations = 1e6\nguide = \"none\"\n"
      "[engine]\nkind = \"dft\"\npseudo = \"gth\"\naccuracy = \"coarse\"");
  Process search(folder, {"search", file, "--out", "run", "--threads", "2"});
  while (!std::filesystem::exists(folder / "run/generations.txt"))
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  search.send(SIGINT);
  EXPECT_THAT(search.wait().errors, HasSubstr("interrupted, with 0 structures"));
}

}  // namespace
}  // namespace druse::test
