#include "base/text.hpp"
#include "base/units.hpp"
#include "random_nep.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

std::unique_ptr<Engine> nep_from(const std::string& text, const std::string& formula = "MgSiO3") {
  const Scratch scratch;
  return engine_from(scratch.file("nep.txt", text), formula);
}

/// Without symmetry, and with pairs inside ZBL's range.
Structure crowded_silicate() {
  return structure_in("POSCAR",
                      "MgSiO3\n1\n3.9 0.2 0.1\n-0.3 4.1 0.2\n0.4 -0.1 3.7\nMg Si O\n1 1 3\nDirect\n0.02 0.05 0.97\n"
                      "0.48 0.52 0.55\n0.53 0.45 0.16\n0.44 0.09 0.52\n0.1 0.55 0.47\n");
}

TEST(Nep, AgreesWithNepCpuInBothLayouts) {
  struct Case {
    RandomNep model;
    double energy, force, shear;  ///< NEP_CPU's, from calorine 4.1: the last atom's x, and xy in GPa
  };
  const std::vector<Case> cases = {
      {{}, 5.5678010, -16.6880462, 2.819260},
      {{.zbl = "", .l_max = {8, 0, 0}}, -2.0358775, -0.4947837, -0.397730},
      {{.zbl = "0 0", .cutoffs = "6 4 5 3.5 5.5 5", .l_max = {3, 2, 0, 1}}, 87.9961791, -123.1515094, 21.976061},
      {{.zbl = "1.2 2.5 0.7", .l_max = {5, 2, 1, 1, 1, 1, 1}}, -1.5454988, -0.5454837, 1.680075},
  };
  for (const auto& [model, energy, force, shear] : cases) {
    on_every_simd_target([&] {
      for (const bool is_versioned : {false, true}) {
        const Evaluation own =
            nep_from(is_versioned ? model.as_version_1() : model.as_nep4())->evaluate(crowded_silicate(), {});
        EXPECT_NEAR(own.energy, energy + (is_versioned ? -1 - 3 * 2 - 3 : 0),
                    1e-5);  // its Coulomb constant has eight digits
        EXPECT_NEAR(own.forces[4].x(), force, 1e-5);
        EXPECT_NEAR(own.stress(0, 1) / units::gpa, shear, 2e-5);
      }
    });
  }
}

TEST(Nep, SinglePrecisionIsCloseAndSaysSo) {
  const auto engine = nep_from(RandomNep().as_nep4());
  const Evaluation exact = engine->evaluate(crowded_silicate(), {});
  on_every_simd_target([&] {
    const Evaluation rough = engine->evaluate(crowded_silicate(), {.force_tolerance = 0.01});
    EXPECT_TRUE(rough.is_rough && !exact.is_rough);
    EXPECT_NEAR(rough.energy, exact.energy, 1e-4);
    EXPECT_LT(largest_difference(rough.forces, exact.forces), 3e-4);
  });
}

TEST(Nep, ThreadsChangeNothing) {
  Random random(2);
  const Structure large = jiggled(repeated(crowded_silicate(), 4, 3, 3), 0.05, random);
  const auto engine = nep_from(RandomNep().as_nep4());
  const Evaluation alone = engine->evaluate(large, {});
  engine->attach({.threads = 3});
  EXPECT_EQ(engine->evaluate(large, {}).energy, alone.energy);
  EXPECT_EQ(engine->evaluate(large, {}).forces, alone.forces);
}

TEST(Nep, UnusedElementsChangeNothing) {
  const std::string text = RandomNep().as_nep4();
  const Structure silicon = diamond("Si", 5.3);
  EXPECT_NEAR(nep_from(text, "Si")->evaluate(silicon, {}).energy, nep_from(text)->evaluate(silicon, {}).energy, 1e-12);
}

TEST(NepFile, IsReadAsPeopleSaveIt) {
  const std::string clean = RandomNep().as_nep4();
  std::string untidy = "\xEF\xBB\xBF\r\n";
  for (const auto line : split(clean, "\n")) untidy += fmt::format("\t{}  \r\n\r\n", lowercase(line));
  EXPECT_EQ(nep_from(untidy)->evaluate(crowded_silicate(), {}).energy,
            nep_from(clean)->evaluate(crowded_silicate(), {}).energy);
}

TEST(NepFile, FaultsAreNamed) {
  const std::string old = RandomNep().as_nep4();
  const std::string versioned = RandomNep().as_version_1();
  const auto changed = [](std::string text, const std::string& from, const std::string& to) {
    return text.replace(text.find(from), from.size(), to);
  };
  const std::vector<std::pair<std::string, std::string>> faults = {
      {old.substr(0, old.size() - 32), "cut short"},
      {old + "1.0\n", "the header calls for"},
      {old + "nan\n", "nan"},
      {"notes on my runs\n", "not a NEP model"},
      {changed(old, "nep4_zbl", "nep4_zbl_charge1"), "'nep4_zbl_charge1' models are not supported"},
      {changed(old, "zbl 1 2\n", ""), "no 'zbl' line"},
      {changed(old, "zbl 1 2", "zbl 2 1"), "line 2: ZBL needs"},
      {changed(old, "5.5 4.5", "4.5 5.5"), "line 3: cut-offs"},
      {changed(old, "n_max 3", "n_max 3000000"), "line 4: expected a whole number"},
      {changed(old, "Mg", "Al"), "no parameters for Mg"},
      {changed(versioned, "format_version 1", "format_version 2"), "format_version 2"},
      {changed(versioned, "model nep", "model qnep1"), "'qnep1' models are not supported"},
      {changed(versioned, "energy_reference -1 -2 -3\n", ""), "no 'energy_reference' line"},
      {changed(versioned, "q_scaler", "scaler"), "expected '@ NAME COUNT'"}};
  for (const auto& [text, message] : faults) EXPECT_THAT(error_of([&] { nep_from(text); }), HasSubstr(message));
}

}  // namespace
}  // namespace druse::test
