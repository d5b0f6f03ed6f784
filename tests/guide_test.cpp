#include <sqlite3.h>

#include <csignal>
#include <thread>

#include "crystal/contacts.hpp"
#include "crystal/symmetry_finder.hpp"
#include "formats/structure_file.hpp"
#include "search/guide/prospects.hpp"
#include "search/handicaps.hpp"
#include "search/spin_orders.hpp"
#include "store/location.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

/// The first row's first number, or -1 if the store cannot be read yet.
long count_in(const std::string& run_folder, const char* query) {
  sqlite3* database = nullptr;
  sqlite3_stmt* statement = nullptr;
  sqlite3_open_v2((Path(run_folder) / store_file_name).c_str(), &database, SQLITE_OPEN_READONLY, nullptr);
  sqlite3_prepare_v2(database, query, -1, &statement, nullptr);
  const long count = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : -1;
  sqlite3_finalize(statement);
  sqlite3_close(database);
  return count;
}

std::string quick_dft(const std::string& keys) {
  return keys + "\n[engine]\nkind = 'dft'\npseudo = 'gth'\nxc = 'lda'\nkspacing = 0.6\nkeep = 3\n";
}

TEST(GuidedSearch, FindsRutileWithFewEvaluationsOnAnyNumberOfThreads) {
  const Scratch folder;
  const auto search = [&](const char* threads) {
    return run(folder, {"search", repository() / "examples/tio2.toml", "--guide", "learn", "--max-atoms", "6",
                        "--max-relaxations", "40", "--threads", threads, "--out", threads, "--json"});
  };
  const Finished finished = search("2");
  const Document best = finished.json()["best"];
  EXPECT_EQ(best["space_group"], 136);
  EXPECT_EQ(finished.json()["guide"]["samples"], 40);
  EXPECT_LT(finished.json()["evaluations"], 200);
  EXPECT_THAT(finished.errors, AllOf(HasSubstr("A first estimate of the time"), HasSubstr("model off by")));
  EXPECT_EQ(search("1").json()["best"]["enthalpy_ev_per_atom"], best["enthalpy_ev_per_atom"]);

  const Document again =
      run(folder, {"relax", best["file"], "--engine", repository() / "examples/tio2.toml", "--json"}).json();
  EXPECT_NEAR(again["enthalpy_ev"].get<double>() / again["atoms"].get<double>(),
              best["enthalpy_ev_per_atom"].get<double>(), 1e-5);
}

TEST(GuidedSearch, AGivenPotentialLeadsButDoesNotRank) {
  const Scratch folder;
  const Document result =
      run(folder, {"search", folder.file("s.toml", quick_dft("formula = 'Si2'\nunits = 2\nmax_relaxations = 4")),
                   "--guide", "Si.sw", "--out", "run", "--json"})
          .json();
  EXPECT_EQ(result["best"]["space_group"], 227);
  EXPECT_LT(result["best"]["enthalpy_ev_per_atom"], -100);
  EXPECT_TRUE(result["guide"]["error_ev_per_atom"].is_null());  // the two zeros of energy are 100 eV apart
  EXPECT_THAT(result["engine"].get<std::string>(), HasSubstr("fine DFT"));
  EXPECT_THAT(run(folder, {"search", "s.toml", "--guide", "Si.tersoff", "--out", "run"}).errors,
              HasSubstr("another guide"));
  EXPECT_THAT(run(folder, {"search", "s.toml", "--guide", "nnoe"}).errors, HasSubstr("expected learn, none or"));
}

TEST(GuidedSearch, KeepsASeedAndTheSizesThatWereAskedFor) {
  const Scratch folder;
  const auto seed = folder.file("POSCAR", "Cu\n1.8\n0 1 1\n1 0 1\n1 1 0\nCu\n1\nDirect\n0 0 0\n");
  const Document result =
      run(folder, {"search", "Cu", "--units", "3", "--groups", "1", "--seeds", seed, "--engine", "Cu_u3.eam", "--guide",
                   "learn", "--max-relaxations", "1", "--out", "run", "--json"})
          .json();
  EXPECT_EQ(result["best"]["space_group"], 225);
  for (const Record& record : open_store(folder / "run")->ranking(1, 100)) EXPECT_EQ(3 % record.structure.size(), 0);
}

TEST(GuidedSearch, APoorModelCannotLoseTheLowestSample) {
  const Scratch folder;
  const auto seed = folder.file("POSCAR", "Si\n2.73\n0 1 1\n1 0 1\n1 1 0\nSi\n2\nDirect\n0 0 0\n.25 .25 .25\n");
  for (const auto& [limit, value] : {std::pair("--max-relaxations", "4"), {"--stop-at", "-4.6"}}) {
    const Finished search =
        run(folder, {"search", "Si4", "--max-atoms", "6", "--engine", "Si.tersoff", "--guide", "learn", "--seeds", seed,
                     limit, value, "--out", fmt::format("run{}", value), "--json"});
    EXPECT_NEAR(search.json()["best"]["enthalpy_ev_per_atom"].get<double>(), -4.6304, 1e-4);
  }
}

TEST(GuidedSearch, ATimeLimitCutsARoundAndLosesNoFinalist) {
  const Scratch folder;
  const auto search = [&](const std::string& out, std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"search", "Cu", "--max-atoms", "3", "--engine", "Cu_u3.eam", "--guide", "learn",
                                 "--batch", "60", "--threads", "1", "--out", out, "--json"});
    return run(folder, flags).json();
  };
  const Document cut = search("run", {"--time", "0.001"});
  EXPECT_LT(cut["guide"]["samples"], 60);
  EXPECT_EQ(cut["best"]["status"], "relaxed");
  EXPECT_NEAR(search("run", {})["best"]["enthalpy_ev_per_atom"].get<double>(), -3.54, 1e-4);
}

class KilledSearch : public ::testing::TestWithParam<std::string> {};

TEST_P(KilledSearch, RepeatsNoEvaluation) {
  const Scratch folder;
  const std::string keys = fmt::format(
      "formula = 'Si2'\nunits = 2\ngroups = '166,191,227'\nmax_relaxations = 7\nfinalists = 1\nguide = '{}'",
      GetParam());
  const std::vector<std::string> command = {
      "search", folder.file("s.toml", quick_dft(keys)), "--out", "run", "--threads", "1", "--json"};
  const auto stored = [&] { return count_in(folder / "run", "SELECT count(*) FROM evaluations"); };
  std::vector<long> kills;
  for (const long enough : {2, 6, 9}) {
    Process search(folder, command);
    while (stored() < enough) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    search.send(SIGKILL);
    search.wait();
    std::ignore = run(folder, {"list", "run"});  // rolls back an unfinished write
    kills.push_back(stored());
  }
  const Document result = run(folder, command).json();
  for (const long kill : kills) {
    const std::string repeats = fmt::format(
        "SELECT count(*) FROM evaluations a JOIN evaluations b USING (job, structure, is_rough) "
        "WHERE a.rowid <= {0} AND b.rowid > {0}",
        kill);
    EXPECT_GE(kill, 2);
    EXPECT_EQ(count_in(folder / "run", repeats.c_str()), 0);
  }
  EXPECT_LE(stored(), result["dft_evaluations"]);
  const long before = stored();
  EXPECT_EQ(run(folder, command).json()["best"], result["best"]);
  EXPECT_EQ(stored(), before);
}

INSTANTIATE_TEST_SUITE_P(Guides, KilledSearch, ::testing::Values("learn", "none"));

TEST(GuidedSearch, KnowsThatHydrogenFormsMolecules) {
  const Scratch folder;
  const std::string file =
      folder.file("h.toml", quick_dft("formula = 'H2'\nmax_atoms = 2\nmax_relaxations = 4") + "ecut = '20 Ry'\n");
  const Document best = run(folder, {"search", file, "--json"}).json()["best"];
  EXPECT_LT(closest_by_elements(read_structures(folder / best["file"])[0], 2)(0, 0), 0.85);
}

TEST(GuidedSearch, WithoutTimeItStillLeavesARelaxedStructure) {
  const Scratch folder;
  const Document result = run(folder, {"search", folder.file("s.toml", quick_dft("formula = 'Si2'\nunits = 2")),
                                       "--time", "0.001", "--json"})
                              .json();
  EXPECT_EQ(result["best"]["status"], "relaxed");
  EXPECT_EQ(result["was_cut_short"], true);
  EXPECT_THAT(result["engine"].get<std::string>(), HasSubstr("coarse DFT"));
}

TEST(Prospects, AreLowOrUncertainButNeitherSampledNorAlike) {
  Random random(1);
  const auto minimum = [&](RecordId id, double enthalpy) {
    return Record{.id = id,
                  .enthalpy = enthalpy,
                  .space_group = 1,
                  .structure = rutile(),
                  .fingerprint = Fingerprint::of(jiggled(rutile(), 0.6, random))};
  };
  const std::vector minima = {minimum(1, 0), minimum(2, 0.01), minimum(3, 0.02), minimum(4, 0.1), minimum(5, 0.3)};
  // The second and third are uncertain in the same way.
  const Eigen::VectorXd shared{{0, 0.1, 0.1, 0, 0}};
  const Eigen::VectorXd own{{0, 0, 0, 0.1, 0.1}};
  const Eigen::MatrixXd covariance = shared * shared.transpose() + Eigen::MatrixXd(own.cwiseAbs2().asDiagonal());
  std::vector samples(30, minima[0]);  // so that their niche is well known
  for (Record& sample : samples) sample.predicted = 0;
  const Prospects prospects(minima, covariance, 0.005, samples, std::vector(30, 0.001));
  const auto chosen = prospects.worth_sampling(2);
  EXPECT_EQ(std::pair(chosen.at(0).id, chosen.at(1).id), (std::pair<RecordId, RecordId>(2, 4)));
  EXPECT_EQ(prospects.lowest(1).at(0).id, 1);
}

TEST(Prospects, CountlessPackingsOfOneChainDoNotHideAnotherKindOfBonding) {
  Random random(2);
  const auto minimum_of = [](const Structure& structure, double enthalpy) {
    return Record{.enthalpy = enthalpy,
                  .space_group = 1,
                  .structure = structure,
                  .fingerprint = Fingerprint::of(structure),
                  .predicted = enthalpy};
  };
  std::vector<Record> chains;
  for (int i = 0; i < 30; ++i) {
    const Mat3 lattice{
        {1.3, random.uniform(), random.uniform()}, {0, random.uniform(3, 5), 0}, {0, 0, random.uniform(3, 5)}};
    chains.push_back(minimum_of({lattice, {element("C")}, {Vec3::Zero()}}, 0.001 * i));
  }
  std::vector minima(chains.begin() + 15, chains.end());
  minima.push_back(minimum_of(diamond("C", 3.57), 0.4));
  const Prospects prospects(minima, 1e-3 * Eigen::MatrixXd::Identity(16, 16), 0.005, std::span(chains).first(15),
                            std::vector(15, 0.0));
  const auto chosen = prospects.worth_sampling(2);
  EXPECT_EQ(niche_of(chosen.at(0).structure), Niche{2});
  EXPECT_EQ(niche_of(chosen.at(1).structure), Niche{4});
}

TEST(Handicaps, StackingsThatTieGoOnOnlyInTheirCheapCells) {
  const std::vector<Contender> graphites{{0, 4, 4}, {1e-4, 2, 24}, {2e-4, 4, 2}, {3e-4, 4, 24}, {0.004, 4, 2}};
  const double never = std::numeric_limits<double>::infinity();
  EXPECT_EQ(handicaps_of(graphites, 0.012, 0.001, true), (std::vector{never, 0.0, never, 0.0, 0.012}));
  EXPECT_EQ(handicaps_of(graphites, 0.012, 0.001, false), (std::vector{0.012, 0.0, 0.012, 0.0, 0.012}));
  const std::vector<Contender> clear_winner{{0, 8, 1}, {0.002, 2, 48}};
  EXPECT_EQ(handicaps_of(clear_winner, 0.012, 0.001, true), (std::vector{0.0, 0.0}));
}

TEST(SpinOrders, RockSaltHasTypesOneAndTwo) {
  const Structure salt = primitive_cell(rock_salt(4.2), 1e-3);
  const std::vector magnetic = {salt.elements[0]};
  EXPECT_TRUE(opposed_spin_orders(salt, magnetic, false).empty());
  std::vector<int> groups;
  for (const SpinOrder& order : opposed_spin_orders(salt, magnetic, true)) {
    groups.push_back(find_space_group(order.labelled()));
    const SpinOrder back = SpinOrder::in(order.labelled(), salt.composition());
    EXPECT_EQ(std::tie(back.reversed, back.structure.elements), std::tie(order.reversed, order.structure.elements));
  }
  EXPECT_THAT(groups, ::testing::UnorderedElementsAre(123, 166));
}

TEST(SpinOrders, ASearchFindsThatNickelOxideIsAntiferromagnetic) {
  const Scratch folder;
  const auto file = folder.file("s.toml",
                                "formula = 'NiO'\nunits = 1\nguide = 'none'\nmax_relaxations = 1\nseeds = "
                                "'POSCAR'\nforce_tolerance = 0.5\nstress_tolerance = 10\n"
                                "[engine]\nkind = 'dft'\naccuracy = 'coarse'\nkspacing = 0.7");
  std::ignore = folder.file("POSCAR", "NiO\n2.08\n0 1 1\n1 0 1\n1 1 0\nNi O\n1 1\nDirect\n0 0 0\n0.5 0.5 0.5\n");
  const Document best = run(folder, {"search", file, "--json"}).json()["best"];
  EXPECT_EQ(best["formula"], "Ni2O2");
  EXPECT_THAT(best["spins"].get<std::vector<int>>(), ::testing::UnorderedElementsAre(1, -1, 1, 1));
}

}  // namespace
}  // namespace druse::test
