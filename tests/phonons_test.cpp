#include <numbers>
#include <ranges>

#include "base/matrices.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "crystal/lattice.hpp"
#include "crystal/symmetry_finder.hpp"
#include "crystal/wyckoff.hpp"
#include "formats/structure_file.hpp"
#include "motion/phonons/thermal.hpp"
#include "search/force_tasks.hpp"
#include "search/spin_orders.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

using phonons::Crystal;
using phonons::DynamicalMatrix;
using phonons::Spectrum;
using phonons::Supercell;
using ::testing::DoubleNear;
using ::testing::Pointwise;

DynamicalMatrix matrix_by(Engine& engine, const Supercell& cell, double length) {
  const auto displacements = phonons::displacements_for(cell, length);
  std::vector<std::vector<Vec3>> forces;
  for (const auto& [atom, vector] : displacements) {
    Structure moved = supercell(cell.crystal().cell, cell.multiple());
    moved.fractional[cell.at_home(atom)] += moved.lattice.inverse() * vector;
    forces.push_back(engine.evaluate(moved, {}).forces);
  }
  std::vector<double> masses;
  for (const Element each : cell.crystal().cell.elements) masses.push_back(each.mass());
  return {cell, {cell, displacements, forces}, masses};
}

Supercell repeats_of(const Structure& structure, int a, int b, int c) {
  const Crystal crystal = Crystal::of(structure);
  return {crystal, crystal.given_axes * IntVec3(a, b, c).asDiagonal()};
}

/// At a wave vector on the axes of the structure that was given.
std::vector<double> frequencies_at(const DynamicalMatrix& matrix, const Supercell& cell, const Vec3& q) {
  const Eigen::VectorXd found = matrix.frequencies(cell.crystal().given_axes.cast<double>().inverse().transpose() * q);
  return {found.begin(), found.end()};
}

Structure one_atom_on(const Mat3& lattice, std::string_view symbol) {
  return {lattice, {element(symbol)}, {Vec3::Zero()}};
}

std::string file_of(const Scratch& folder, const Structure& structure) {
  return folder.file("cell.extxyz", format_structure(Format::extxyz, structure));
}

/// Nearest neighbours at the bottom of a Lennard-Jones well are joined by central springs.
struct SpringLattice {
  static constexpr double bond = 2.5;
  static constexpr double stiffness = 72 * 0.2 / square(bond);

  Supercell cell = repeats_of(one_atom_on(rock_salt(bond * std::numbers::sqrt2).lattice, "Cu"), 4, 4, 4);
  DynamicalMatrix matrix = matrix_by(
      *engine_from(fmt::format("kind = 'pair'\ncutoff = 3\nlennard_jones.Cu-Cu = {{ epsilon = 0.2, sigma = {} }}",
                               bond / std::pow(2, 1.0 / 6)),
                   "Cu"),
      cell, 1e-3);

  /// ω² = k / m times this, in THz.
  static double frequency(double factor) {
    constexpr double si_units = 1.602176634e-19 / 1e-20 / 1.66053906660e-27;
    return std::sqrt(factor * stiffness / element("Cu").mass() * si_units) / (2e12 * std::numbers::pi);
  }
};

TEST(Phonons, OfASpringLatticeAreTheAnalyticOnes) {
  const SpringLattice fcc;
  EXPECT_TRUE(fcc.matrix.is_exact_everywhere());
  for_all(20, [&](Random& random) {
    const Vec3 q = random.uniform_vector();
    Eigen::MatrixXd sum = Mat3::Zero();
    for (const Vec3& direction : phonons::lattice_directions(rock_salt(1).lattice, 1) | std::views::take(6)) {
      const double phase = fcc.cell.crystal().cartesian(q).dot(SpringLattice::bond * direction);
      sum += 2 * (1 - std::cos(phase)) * direction * direction.transpose();
    }
    const Eigen::VectorXd expected = diagonalise_symmetric(sum).unaryExpr(&SpringLattice::frequency);
    EXPECT_LT((fcc.matrix.frequencies(q) - expected).cwiseAbs().maxCoeff(), 1e-3);
  });
}

TEST(Phonons, ReachTheClassicalLimitAndKeepTheLawsOfThermodynamics) {
  const SpringLattice fcc;
  Team team(1);
  const Spectrum spectrum(fcc.cell, fcc.matrix, 0.12, team);
  EXPECT_EQ(spectrum.verdict(0.05), phonons::Verdict::stable);
  EXPECT_NEAR(spectrum.highest(), SpringLattice::frequency(8), 1e-3);
  const auto at = [&](double kelvin) { return phonons::thermal_properties(spectrum.on_mesh, kelvin); };
  // The mean of ω² is the trace, 4 k / m, and gives the first quantum correction.
  const double mean_square = square(units::planck * SpringLattice::frequency(4) / (units::boltzmann * 2000));
  EXPECT_NEAR(at(2000).heat_capacity, 3 * (1 - mean_square / 12), 3e-4);
  EXPECT_NEAR(at(150).entropy, (at(149.9).free_energy - at(150.1).free_energy) / 0.2 / units::boltzmann, 1e-5);
  EXPECT_NEAR(at(150).heat_capacity, 150 * (at(150.1).entropy - at(149.9).entropy) / 0.2, 1e-5);
  EXPECT_EQ(at(0).entropy, 0);

  const auto [frequencies, states] = phonons::density_of_states(spectrum.on_mesh);
  double count = 0;
  double zero_point = 0;
  for (std::size_t i = 0; i < states.size(); ++i) {
    count += states[i] * (frequencies[1] - frequencies[0]);
    zero_point += states[i] * (frequencies[1] - frequencies[0]) * units::planck * frequencies[i] / 2;
  }
  EXPECT_NEAR(count, 3, 1e-4);
  EXPECT_NEAR(zero_point, at(0).free_energy, 1e-6);
}

TEST(Phonons, AreTheSameWithoutSymmetry) {
  const auto engine = engine_from(
      "kind = 'pair'\ncutoff = 10\n[engine.morse]\nSi-Si = { D = 1, a = 1.8, r0 = 2.5 }\n"
      "Si-C = { D = 2, a = 1.8, r0 = 2 }\nC-C = { D = 0.5, a = 1.8, r0 = 2.2 }",
      "SiC");
  for (const int group : {2, 5, 14, 19, 36, 38, 43, 71, 82, 92, 136, 146, 166, 176, 194, 198, 227}) {
    Random random(group);
    const Structure structure = random_crystal("Si4C8", group, random).structure;
    // An uneven supercell has less symmetry than the crystal.
    const Supercell cell = repeats_of(disguised(structure, random), 2, 2, group % 2 == 0 ? 2 : 3);
    Crystal plain = cell.crystal();
    plain.operations = {Operation{}};
    const Supercell whole(plain, cell.multiple());
    EXPECT_EQ(phonons::displacements_for(whole, 1).size(), 6 * plain.cell.size());
    EXPECT_LT(phonons::displacements_for(cell, 1).size(),
              6 * plain.cell.size() + (cell.operations().size() == 1 ? 1 : 0));
    const Vec3 q = random.uniform_vector();
    const auto squares = [&](const Supercell& used) {
      const Eigen::ArrayXd frequencies = matrix_by(*engine, used, 1e-4).frequencies(q);
      return (frequencies * frequencies.abs()).eval();
    };
    EXPECT_LT((squares(cell) - squares(whole)).abs().maxCoeff(), 0.01) << "in group " << group;
  }
}

TEST(Phonons, AgreeWithPhonopy) {
  // From phonopy 4.14 on LAMMPS's forces, in the same supercells, with displacements of 0.01 Å.
  const Supercell silicon = repeats_of(diamond("Si", 5.432), 4, 4, 4);
  const DynamicalMatrix tersoff = matrix_by(*engine_from("Si.tersoff", "Si"), silicon, 0.01);
  EXPECT_EQ(phonons::displacements_for(silicon, 0.01).size(), 1);
  EXPECT_THAT(frequencies_at(tersoff, silicon, {0, 0.5, 0.5}),
              Pointwise(DoubleNear(0.01), {2.8306, 2.8306, 11.8764, 11.8764, 15.4736, 15.4736}));
  EXPECT_THAT(frequencies_at(tersoff, silicon, {0.1, 0.2, 0.35}),
              Pointwise(DoubleNear(0.01), {2.1611, 2.3507, 6.3766, 15.0592, 16.1199, 16.3237}));

  // Coulomb's forces reach the supercell's faces, where images share them.
  const Supercell oxide = repeats_of(rutile(), 2, 2, 3);
  const DynamicalMatrix ionic = matrix_by(*engine_from(repository() / "examples/tio2.toml", "TiO2"), oxide, 0.01);
  EXPECT_FALSE(ionic.is_exact_everywhere());
  EXPECT_THAT(
      frequencies_at(ionic, oxide, {0.1, 0.2, 0.35}),
      Pointwise(DoubleNear(0.01), {5.7861, 6.2809, 8.0444, 8.4446, 9.6687, 10.5618, 10.834, 11.5739, 13.603, 13.9449,
                                   15.8508, 16.6819, 17.3018, 17.4748, 18.9306, 20.4754, 22.2551, 22.9256}));
}

TEST(Phonons, HaveAPathAndASupercellOnEveryLattice) {
  // The highest group of each Bravais lattice, and one with an A centring.
  for (const int group : {2, 10, 12, 38, 47, 65, 69, 71, 123, 139, 166, 191, 221, 225, 229}) {
    Random random(group);
    Structure structure;
    const auto& operations = PrimitiveGroup::get(group).operations;
    structure.lattice = 2 * random_crystal(fmt::format("Si{}", operations.size()), group, random).structure.lattice;
    for (const char* symbol : {"Si", "C"}) {
      const Vec3 site = random.uniform_vector();
      for (const Operation& operation : operations) structure.add(element(symbol), operation(site));
    }
    const Crystal crystal = Crystal::of(disguised(structure, random));
    ASSERT_EQ(crystal.group.number, group);
    const Supercell cell(crystal, phonons::multiple_across(crystal, 25, 0));
    EXPECT_GE(cell.width(), 25);
    EXPECT_EQ(cell.operations().size(), operations.size());

    // Special points differ, and each is fixed by symmetry alone: no direction is kept by all that keeps the point.
    std::map<std::string, Vec3> special;
    for (const auto& [q, distance, name] : phonons::band_path(crystal, 40)) {
      if (!name.empty() && (crystal.group.short_symbol[0] != 'F' || (name != "K" && name != "U"))) special[name] = q;
    }
    for (const auto& [name, q] : special) {
      IntMat3 kept = IntMat3::Zero();
      for (int i = 0; i < 2 * std::ssize(operations); ++i) {
        const IntMat3 rotation = (i % 2 == 0 ? 1 : -1) * crystal.operations[i / 2].rotation.transpose();
        const auto is_image = [&](const Vec3& other) {
          return centred(rotation.cast<double>() * q - other).isZero(1e-9);
        };
        if (is_image(q)) kept += rotation;
        for (const auto& [other_name, other] : special)
          EXPECT_TRUE(other_name == name || !is_image(other)) << group << name;
      }
      EXPECT_TRUE(kept.isZero()) << name << " in group " << group;
    }
  }
}

/// Notes the spins that it is asked for.
class SpinWitness final : public Engine {
 public:
  std::vector<std::uint8_t> reversed;
  Composition composition;
  std::string_view breakdown;

  const Evaluation& evaluate(const Structure& structure, const Request& request) override {
    reversed.assign(request.reversed_spins.begin(), request.reversed_spins.end());
    composition = structure.composition();
    return result_ = {.forces = std::vector<Vec3>(structure.size(), Vec3::Zero()), .breakdown = breakdown};
  }
  void reset() override {}
  [[nodiscard]] std::unique_ptr<Engine> clone() const override { return std::make_unique<SpinWitness>(*this); }
  [[nodiscard]] bool is_cheap() const override { return true; }
  void check(const Composition& /*composition*/) const override {}

 private:
  Evaluation result_;
};

TEST(ForceTasks, KeepASpinOrderAndTellOfFailure) {
  const Structure iron = {2.8 * Mat3::Identity(), {element("Fe"), element("Fe")}, {Vec3::Zero(), Vec3::Constant(0.5)}};
  const Supercell cell = repeats_of(SpinOrder{iron, {0, 1}}.labelled(), 2, 2, 2);
  SpinWitness engine;
  const auto executor = make_thread_executor(1, [&] {
    return [&](const Task& task, const TaskLink& /*link*/) { return ForceTasks::carry_out(task, engine); };
  });
  const auto evaluate = [&] {
    return ForceTasks{Composition::parse("Fe")}.run(*executor, cell, phonons::displacements_for(cell, 0.01),
                                                    [](int) {});
  };
  EXPECT_EQ(evaluate().forces.size(), 2);
  EXPECT_EQ(engine.composition.formula(), "Fe16");
  EXPECT_EQ(std::ranges::count(engine.reversed, 1), 8);
  engine.breakdown = "the SCF did not converge";
  EXPECT_THAT(error_of(evaluate), HasSubstr("the SCF did not converge"));
}

TEST(PhononsCommand, FindsDiamondStableInAnyCell) {
  const Scratch folder;
  Random random(1);
  const std::string file = file_of(folder, disguised(repeated(diamond("Si", 5.432), 1, 2, 1), random));
  const Finished done = run(folder, {"phonons", file, "--engine", "Si.tersoff", "--out", "out", "--json"});
  const Document result = done.json();
  EXPECT_EQ(done.errors, "");
  EXPECT_EQ(result["verdict"], "stable");
  EXPECT_EQ(result["lowest_thz"], 0);
  EXPECT_EQ(result["atoms"], 2);
  EXPECT_EQ(result["dispersion"]["labels"][1]["name"], "X");
  const std::vector<double> at_x =
      result["dispersion"]["frequencies_thz"][result["dispersion"]["labels"][1]["index"].get<int>()];
  EXPECT_NEAR(at_x[2], 11.8764, 0.01);
  EXPECT_EQ(split(read_text(folder / "out/dispersion.tsv"), "\n").size(), result["dispersion"]["distances"].size() + 1);
  const Document alone = run(folder, {"phonons", file, "--engine", "Si.tersoff", "--threads", "1", "--json"}).json();
  EXPECT_EQ(alone["thermal"], result["thermal"]);
}

TEST(PhononsCommand, FollowsSimpleCubicSiliconDownhill) {
  const Scratch folder;
  const std::string file = file_of(folder, one_atom_on(2.5 * Mat3::Identity(), "Si"));
  // Unlike DFT, this potential holds it up until it is squeezed.
  const Document result =
      run(folder, {"phonons", file, "--engine", "Si.sw", "--pressure", "30", "--relax", "--follow", "--json"}).json();
  EXPECT_EQ(result["verdict"], "unstable");
  EXPECT_EQ(result["space_group"], 221);
  EXPECT_LT(result["lowest_thz"], -1);
  ASSERT_FALSE(result["followed"].empty());
  const Document& last = result["followed"].back();
  EXPECT_EQ(last["verdict"], "stable");
  const Document below = run(folder, {"relax", last["file"], "--engine", "Si.sw", "--pressure", "30", "--json"}).json();
  const double enthalpy = below["enthalpy_ev"].get<double>() / below["atoms"].get<double>();
  EXPECT_NEAR(enthalpy, last["enthalpy_ev_per_atom"], 1e-5);
  EXPECT_LT(enthalpy, result["enthalpy_ev_per_atom"].get<double>() - 0.01);

  // Into the same folder again.
  const Path out = Path(result["file"].get<std::string>()).parent_path();
  EXPECT_THAT(run(folder, {"phonons", last["file"], "--engine", "Si.sw", "--out", out}).errors,
              HasSubstr("would be replaced"));
  EXPECT_THAT(run(folder, {"phonons", file, "--engine", "Si.sw", "--repeat", "2", "--out", out}).output,
              HasSubstr("Written"));
  EXPECT_FALSE(std::filesystem::exists(folder / (out / "below-1")));
}

TEST(PhononsCommand, DoubtsWhatIsOnlyInterpolated) {
  const Scratch folder;
  const auto rutile_with = [&](const std::string& flag, const std::string& value) {
    return run(folder, {"phonons", file_of(folder, rutile()), "--engine", repository() / "examples/tio2.toml",
                        "--relax", flag, value, "--json"})
        .json();
  };
  const Document small = rutile_with("--repeat", "2");
  EXPECT_LT(small["lowest_thz"], -1);
  EXPECT_EQ(small["verdict"], "doubtful");
  EXPECT_EQ(rutile_with("--width", "20")["verdict"], "stable");
}

TEST(PhononsCommand, NamesWhatIsWrong) {
  const Scratch folder;
  const auto complaint = [&](const Structure& structure, std::string_view flags) {
    std::vector<std::string> words = {"phonons", file_of(folder, structure)};
    for (const std::string_view word : split(flags)) words.emplace_back(word);
    return run(folder, words).errors;
  };
  const Structure silicon = diamond("Si", 5.432);
  Random random(1);
  EXPECT_THAT(complaint(diamond("Si", 5.2), "--engine Si.sw"), HasSubstr("not at rest"));
  EXPECT_THAT(complaint(silicon, "--engine Si.sw --repeat 2x2"), HasSubstr("one or three"));
  EXPECT_THAT(complaint(silicon, "--engine Si.sw --repeat 100000"), HasSubstr("the limit is 50000"));
  EXPECT_THAT(complaint(silicon, "--engine Si.sw --repeat 2 --width 9"), HasSubstr("drop one"));
  EXPECT_THAT(complaint(silicon, "--engine Si.sw --q-spacing 0.005"), HasSubstr("over the limit"));
  EXPECT_THAT(complaint(rutile(), "--engine Si.sw"), HasSubstr("Si.sw"));
  EXPECT_THAT(complaint(jiggled(repeated(silicon, 7, 7, 7), 0.05, random), "--engine Si.sw"), HasSubstr("is 500"));
  Structure crushed = silicon;
  crushed.fractional[1] = Vec3::Constant(0.01);
  EXPECT_THAT(complaint(crushed, "--engine Si.sw"), HasSubstr("could not be found"));
}

TEST(PhononsOfFinalists, LeadToLowerStructuresAndAreKept) {
  const Scratch folder;
  // Among cells of one atom the best is simple cubic, and the next are saddle points above lower structures.
  const std::vector<std::string> command = {
      "search", "Si",          "--engine", "Si.sw", "--units", "1",     "--max-relaxations",
      "30",     "--finalists", "1",        "--out", "run",     "--json"};
  const Document before = run(folder, command).json();
  std::vector<std::string> with_phonons = command;
  with_phonons.insert(with_phonons.end(), {"--phonons", "3"});
  const Document after = run(folder, with_phonons).json();
  EXPECT_GT(after["relaxations"], before["relaxations"]);
  EXPECT_LT(after["best"]["enthalpy_ev_per_atom"], before["best"]["enthalpy_ev_per_atom"].get<double>() - 0.05);
  EXPECT_TRUE(after["best"].contains("phonons"));
  const Finished again = run(folder, with_phonons);
  EXPECT_EQ(again.json()["relaxations"], after["relaxations"]);
  EXPECT_THAT(again.errors, ::testing::Not(HasSubstr("Phonons of")));
}

}  // namespace
}  // namespace druse::test
