#include "random_nep.hpp"
#include "search/hull.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

using ::testing::IsSupersetOf;

/// "AlNi 221" for each.
std::vector<std::string> stable_phases(const Document& outcome) {
  std::vector<std::string> phases;
  for (const Document& phase : outcome.at("stable"))
    phases.push_back(fmt::format("{} {}", phase["formula"].get<std::string>(), phase["space_group"].get<int>()));
  return phases;
}

/// The lowest mixture of any `blocks` of the points, by trying them all.
double lowest_mixture(const std::vector<Hull::Point>& points, int blocks, const Fractions& wanted) {
  double lowest = std::numeric_limits<double>::infinity();
  std::vector<int> is_chosen(points.size());
  std::fill_n(is_chosen.begin(), blocks, 1);
  for (bool has_more = true; has_more; has_more = std::ranges::prev_permutation(is_chosen).found) {
    Eigen::Matrix4d corners = Eigen::Matrix4d::Identity();
    Fractions enthalpies = Fractions::Zero();
    for (int i = 0, corner = 0; i < std::ssize(points); ++i) {
      if (is_chosen[i] == 0) continue;
      corners.col(corner) = points[i].fractions;
      enthalpies[corner++] = points[i].enthalpy;
    }
    if (std::abs(corners.determinant()) < 1e-9) continue;
    const Fractions shares = corners.inverse() * wanted;
    if (shares.minCoeff() > -1e-12) lowest = std::min(lowest, shares.dot(enthalpies));
  }
  return lowest;
}

TEST(Hull, IsTheLowestMixtureInWhateverOrderThePointsCome) {
  for_all(24, [](Random& random) {
    const int count = 2 + random.below(3);
    const Blocks blocks = Blocks::parse(std::string("Ni-Al-Cu-Fe").substr(0, 3 * count - 1));
    const std::vector<int> cells = blocks.cells_up_to(5);
    // The elements differ as in DFT, and rounding makes some points lie in one plane.
    const Fractions elements(-4000, -60, -5, -3000);
    std::vector<Hull::Point> points;
    for (int i = 0; i < 10; ++i) {
      const Fractions fractions = i < count ? Fractions::Unit(i) : blocks.fractions_of(random.pick(cells));
      points.push_back({fractions, elements.dot(fractions) - 0.1 * random.below(4), i});
    }
    random.shuffle(points);
    Hull hull(count);
    for (const Hull::Point& point : points) hull.add(point);
    ASSERT_TRUE(hull.is_complete());
    for (int i = 0; i < 3; ++i) {
      const Fractions fractions = blocks.fractions_of(random.pick(cells));
      EXPECT_NEAR(hull.floor_at(fractions), lowest_mixture(points, count, fractions), 1e-8);
    }
  });
}

TEST(Blocks, NameEachCellOnce) {
  const Blocks blocks = Blocks::parse("MgO – SiO2");
  for (const int units : blocks.cells_up_to(30)) EXPECT_EQ(blocks.units_of(blocks.cell(units)), units);
  const int forsterite = blocks.units_of(Composition::parse("Mg4Si2O8"));
  EXPECT_TRUE(blocks.fractions_of(forsterite).isApprox(Fractions(4, 3, 0, 0) / 7));
  EXPECT_EQ(blocks.cell(blocks.proportions_of(forsterite)), Composition::parse("Mg2SiO4"));
  EXPECT_EQ(blocks.units_of(Composition::parse("MgSiO2")), 0);
}

TEST(MixtureSearch, FindsTheNickelAluminidesAndResumesToTheSameHull) {
  const Scratch folder;
  const auto search = [&](const char* name, const char* limit, const char* threads) {
    return run(folder, {"search", "Ni-Al", "--max-atoms", "16", "--engine", "NiAlH_jea.eam.alloy", "--out", name,
                        "--max-relaxations", limit, "--threads", threads, "--json"})
        .json();
  };
  const Document outcome = search("whole", "2500", "2");
  EXPECT_THAT(stable_phases(outcome), IsSupersetOf({"AlNi 221", "AlNi3 221", "Ni 225"}));
  EXPECT_EQ(outcome["best"]["formula"], "AlNi");
  for (const Document& phase : outcome["stable"])
    EXPECT_EQ(run(folder, {"info", phase["file"], "--json"}).json()["space_group"], phase["space_group"]);
  std::ignore = search("parts", "700", "1");
  EXPECT_EQ(stable_phases(search("parts", "2500", "3")), stable_phases(outcome));

  const Document listed = run(folder, {"list", "whole", "--top", "400", "--json"}).json()["structures"];
  std::vector<Hull::Point> stable;
  std::set<std::string> operators;
  for (const Document& entry : listed) {
    const Fractions fractions(entry["fractions"][0], entry["fractions"][1], 0, 0);
    if (entry["is_stable"]) stable.push_back({fractions, entry["enthalpy_ev_per_atom"], 0});
    if (entry["is_stable"]) continue;
    const double height = entry["enthalpy_ev_per_atom"].get<double>() - lowest_mixture(stable, 2, fractions);
    EXPECT_NEAR(entry["above_hull_ev_per_atom"], height, 3e-6);
    operators.insert(entry["operator"]);
  }
  EXPECT_THAT(operators, IsSupersetOf({"add", "remove", "transmute"}));
}

TEST(MixtureSearch, KeepsBlocksWhole) {
  const Scratch folder;
  const Document outcome =
      run(folder, {"search", "MgO-Al2O3", "--max-atoms", "14", "--engine", repository() / "examples/spinel-100gpa.toml",
                   "--max-relaxations", "2500", "--json"})
          .json();
  EXPECT_THAT(stable_phases(outcome), IsSupersetOf({"MgO 225"}));
  Document spinel;
  for (const Document& entry :
       Document(run(folder, {"list", outcome["folder"], "--top", "999", "--json"}).json()["structures"])) {
    auto counts = Composition::parse(entry["formula"].get<std::string>()).counts;
    EXPECT_EQ(2 * counts[element("Mg")] + 3 * counts[element("Al")], 2 * counts[element("O")]);
    if (spinel.is_null() && entry["fractions"] == Document({2.0 / 7, 5.0 / 7})) spinel = entry;
  }
  EXPECT_EQ(spinel["space_group"], 227);
}

TEST(MixtureSearch, WorksWithTheLearnedModel) {
  const Scratch folder;
  const Document outcome = run(folder, {"search", "Ni-Al", "--max-atoms", "4", "--engine", "NiAlH_jea.eam.alloy",
                                        "--guide", "learn", "--max-relaxations", "60", "--json"})
                               .json();
  EXPECT_THAT(stable_phases(outcome), IsSupersetOf({"AlNi 221", "AlNi3 221"}));
  EXPECT_EQ(outcome["guide"]["samples"], 60);
}

TEST(MixtureSearch, EveryEngineGivesACellWithoutSomeElementItsOwnEnergy) {
  const Scratch folder;
  const std::string dft = "kind = 'dft'\npseudo = 'gth'\nxc = 'lda'\necut = '12 Ry'\nkpoints = [1, 1, 1]";
  const std::string morse =
      "kind = 'pair'\ncutoff = 5\nmorse = { Si-Si = { D = 1, a = 1, r0 = 2 }, C-C = { D = 2, a = 1, r0 = 2 }, Si-C = { "
      "D = 3, a = 1, r0 = 2 } }";
  for (const auto& [description, formula, symbol] :
       std::vector<std::array<std::string, 3>>{{"SiC.tersoff", "SiC", "Si"},
                                               {"SiC.tersoff", "SiC", "C"},
                                               {"GaN.sw", "GaN", "Ga"},
                                               {"NiAlH_jea.eam.alloy", "NiAl", "Ni"},
                                               {folder.file("nep.txt", RandomNep().as_nep4()), "MgSiO3", "Si"},
                                               {morse, "SiC", "Si"},
                                               {dft, "SiC", "Si"}}) {
    const Structure pure = diamond(symbol, symbol == "C" ? 3.7 : 5.3);
    EXPECT_NEAR(engine_from(description, formula)->evaluate(pure, {}).energy,
                engine_from(description, symbol)->evaluate(pure, {}).energy, 1e-5)
        << description;
  }
}

TEST(MixtureSearch, MistakesAreNamed) {
  const Scratch folder;
  const auto complaint = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "search");
    arguments.insert(arguments.end(), {"--engine", "NiAlH_jea.eam.alloy"});
    return run(folder, arguments).errors;
  };
  EXPECT_THAT(complaint({"Ni-"}), HasSubstr("a dash stands between"));
  EXPECT_THAT(complaint({"Ni-Al-NiAl"}), HasSubstr("one block can be made of the others"));
  EXPECT_THAT(complaint({"Ni-Al-H-Cu-Fe"}), HasSubstr("up to 4"));
  EXPECT_THAT(complaint({"Ni-Al", "--max-atoms", "500"}), HasSubstr("at most 100"));
  EXPECT_THAT(complaint({"Ni-Al", "--units", "2"}), HasSubstr("units is for one composition"));
  EXPECT_TRUE(std::filesystem::is_empty(folder / ""));
}

}  // namespace
}  // namespace druse::test
