#include "base/text.hpp"
#include "base/units.hpp"
#include "report/csv.hpp"
#include "search/phase_diagram.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

/// Murnaghan's solid, with B' = 4.
struct Solid {
  int group;
  double energy, volume, modulus;  ///< at rest; in eV/atom, Å^3/atom and GPa

  [[nodiscard]] double enthalpy_at(double gpa) const {
    return energy + modulus * units::gpa * volume / 3 * (std::pow(1 + 4 * gpa / modulus, 0.75) - 1);
  }
  [[nodiscard]] Record at(double gpa) const {
    Record record{
        .status = Status::relaxed, .enthalpy = enthalpy_at(gpa), .space_group = group, .structure = diamond("Si", 5)};
    record.structure.scale_to(volume * std::pow(1 + 4 * gpa / modulus, -0.25));
    record.fingerprint = Fingerprint::of(record.structure);
    return record;
  }
};

TEST(PhaseDiagram, FindsWhereTwoEquationsOfStateCross) {
  for_all(20, [](Random& random) {
    const double crossing = random.uniform(2, 28);
    const Solid open{227, 0, 20, random.uniform(80, 120)};
    Solid dense{141, 0, random.uniform(14, 16), random.uniform(90, 130)};
    dense.energy = open.enthalpy_at(crossing) - dense.enthalpy_at(crossing);
    PhaseDiagram diagram(Blocks::parse("Si"), {0, 15, 30});
    diagram.add(0, open.at(0), {{1, open.at(15)}, {2, open.at(30)}});
    diagram.add(2, dense.at(30), {{0, dense.at(0)}, {1, dense.at(15)}});
    EXPECT_EQ(diagram.add(1, open.at(15), {}), 0U);
    const auto transitions = diagram.transitions();
    ASSERT_EQ(transitions.size(), 1U);
    EXPECT_NEAR(transitions[0].pressure.value_or(0), crossing, 0.02);
    EXPECT_EQ(std::pair(transitions[0].from, transitions[0].to),
              std::pair(std::vector<std::size_t>{0}, std::vector<std::size_t>{1}));
  });
}

TEST(PhaseDiagram, GivesOnlyARangeIfAPhaseTurnsIntoAnother) {
  const Solid open{227, 0, 20, 100};
  const Solid dense{141, 0.3, 15, 100};
  PhaseDiagram diagram(Blocks::parse("Si"), {0, 30});
  diagram.add(0, open.at(0), {{1, open.at(30)}});
  diagram.add(1, dense.at(30), {{0, open.at(0)}});
  const auto transitions = diagram.transitions();
  ASSERT_EQ(transitions.size(), 1U);
  EXPECT_FALSE(transitions[0].pressure);
}

TEST(PressureSeries, TheTransitionIsWhereRelaxedEnthalpiesMeet) {
  const Scratch folder;
  const auto search = [&](const char* pressures) {
    return run(folder, {"search", "Si2", "--max-atoms", "2", "--engine", "Si.tersoff", "--pressure", pressures,
                        "--max-relaxations", "300", "--json"})
        .json();
  };
  const Document outcome = search("10, 0,3");
  ASSERT_FALSE(outcome["transitions"].empty());
  const Document first = outcome["transitions"][0];
  EXPECT_EQ(first["from"], Document::array({"Si Fd-3m"}));
  const auto enthalpy_of = [&](int search_index) {
    const Document relaxed = run(folder, {"relax", outcome["searches"][search_index]["best"]["file"], "--engine",
                                          "Si.tersoff", "--pressure", first["pressure_gpa"].dump(), "--json"})
                                 .json();
    return relaxed["enthalpy_ev"].get<double>() / relaxed["atoms"].get<double>();
  };
  EXPECT_NEAR(enthalpy_of(0), enthalpy_of(1), 5e-4);

  const Document again = search("0,3,10");
  EXPECT_EQ(again["relaxations"], outcome["relaxations"]);
  EXPECT_EQ(run(folder, {"list", outcome["folder"], "--json"}).json()["transitions"], outcome["transitions"]);
  const Document finer = search("1,3.0000000001");
  EXPECT_EQ(finer["pressures_gpa"], Document({0, 1, 3, 10}));
  EXPECT_NEAR(finer["transitions"][0]["pressure_gpa"], first["pressure_gpa"], 0.05);

  EXPECT_THAT(run(folder, {"export", outcome["folder"]}).errors, HasSubstr("holds several pressures"));
  const auto complaint = [&](const char* formula, const char* pressures, const std::string& out) {
    return run(folder, {"search", formula, "--engine", "SiC.tersoff", "--pressure", pressures, "--out", out}).errors;
  };
  EXPECT_THAT(complaint("Si2", "0", outcome["folder"]), HasSubstr("holds several pressures"));
  EXPECT_THAT(complaint("Si2", "20,30", outcome["folder"]), HasSubstr("holds a search with another engine"));
  EXPECT_EQ(run(folder, {"list", outcome["folder"], "--json"}).json()["phases"], finer["phases"]);
  EXPECT_THAT(complaint("C2", "0,5", outcome["folder"]), HasSubstr("another formula"));
  EXPECT_THAT(complaint("Si2", "0,5", outcome["searches"][0]["folder"]), HasSubstr("holds a search at one pressure"));
}

TEST(Csv, TextStaysText) {
  const Document rows = {{{"a", "=1+1"}, {"b", -1.5}}, {{"a", "say \"x\",\ny"}, {"b", " @SUM(1)"}}};
  EXPECT_EQ(csv_table(split("a b c"), rows), "a,b\r\n\"'=1+1\",-1.5\r\n\"say \"\"x\"\",\ny\",\"' @SUM(1)\"\r\n");

  const Scratch folder;
  run(folder, {"search", "Si2", "--engine", "Si.tersoff", "--max-relaxations", "20", "--out", "=cmd"});
  run(folder, {"export", "=cmd", "--out", "table.csv"});
  EXPECT_THAT(read_text(folder / "table.csv"),
              AllOf(HasSubstr("run,pressure_gpa,rank,"), HasSubstr("\n\"'=cmd\",0.0,1,")));
}

}  // namespace
}  // namespace druse::test
