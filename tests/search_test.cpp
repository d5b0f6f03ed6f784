#include "search/search.hpp"
#include "api/run_search.hpp"
#include "api/search_problem.hpp"
#include "search/candidate_maker.hpp"
#include "search/worker.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

const std::atomic<bool> never = false;

SearchSettings settings_in(const Path& file, const Scratch& scratch) {
  SearchSettings search;
  Settings declared;
  search.declare(declared);
  declared.assign(Table::read_toml(file));
  search.out = scratch / "run";
  search.threads = 2;
  return search;
}

SearchSettings settings_from(const std::string& text, const Scratch& scratch) {
  return settings_in(scratch.file("search.toml", text), scratch);
}

SearchResult search(const SearchSettings& settings) {
  Progress silent(nullptr);
  return run_search(settings, silent, never);
}

std::vector<Record> records_in(const Path& folder) {
  std::vector<Record> records;
  open_store(folder)->for_each_record([&](Record&& record) { records.push_back(std::move(record)); });
  return records;
}

class KnownStructure : public ::testing::TestWithParam<std::string> {};

TEST_P(KnownStructure, IsFound) {
  const Scratch scratch;
  const double known = Document::parse(read_text(reference(GetParam()) / "expected.json")).at("enthalpy_ev_per_atom");
  SearchSettings settings = settings_in(reference(GetParam()) / "search.toml", scratch);
  settings.stop_at = known + 1e-3;
  settings.max_relaxations = 30'000;
  // LAMMPS's line search stops at the first jump of a truncated potential, which for Y2O3 is 0.9 meV/atom short.
  EXPECT_THAT(search(settings).ranking[0].record.enthalpy - known, AllOf(::testing::Gt(-1e-3), ::testing::Lt(2e-4)));
}

INSTANTIATE_TEST_SUITE_P(Search, KnownStructure,
                         ::testing::Values("search-mgal2o4-28", "search-ni3al-32", "search-srtio3-50", "search-tio2-48",
                                           "search-y2o3-40"));

TEST(Search, StopsByItselfWithARankingFreeOfDuplicates) {
  const Scratch scratch;
  const SearchResult result = search(settings_from("formula = 'Si8'\nengine = 'Si.tersoff'", scratch));
  EXPECT_THAT(result.stopped_because, HasSubstr("the best structure was found"));
  EXPECT_NEAR(result.ranking[0].record.enthalpy, -4.6304, 1e-4);
  const auto ranked = open_store(result.folder)->ranking(1, 100);
  EXPECT_TRUE(
      std::ranges::any_of(ranked, [](const Record& r) { return r.space_group == 227 && r.structure.size() == 2; }));
  for (std::size_t i = 1; i < ranked.size(); ++i) {
    const bool is_apart = distance(ranked[i].fingerprint, ranked[i - 1].fingerprint) >= Fingerprint::usual_tolerance;
    EXPECT_TRUE(is_apart || ranked[i].enthalpy > ranked[i - 1].enthalpy + 2e-3) << ranked[i].id;
  }
}

TEST(Search, StackingsOfOneLayerDoNotFloodTheRanking) {
  const Scratch scratch;
  const SearchResult result =
      search(settings_from("formula = 'C4'\nmax_atoms = 4\nengine = 'SiC.tersoff'\nmax_relaxations = 1500", scratch));
  EXPECT_EQ(result.ranking[0].record.structure.size(), 2);
  EXPECT_TRUE(std::ranges::any_of(result.ranking,
                                  [](const RankedStructure& ranked) { return ranked.record.space_group == 227; }));
}

TEST(Search, CellSizesFollowTheFormula) {
  const auto largest = [](const char* formula) {
    return SearchSettings().cell_sizes(Composition::parse(formula)).back();
  };
  EXPECT_EQ(largest("Si"), 12);
  EXPECT_EQ(largest("Si8"), 8);
  EXPECT_EQ(largest("TiO2"), 4);
  EXPECT_EQ(largest("Mg4Al8O16"), 4);
  EXPECT_EQ(largest("MgAl2O4"), 2);
  EXPECT_EQ(largest("Y3Al5O12"), 2);
}

TEST(Search, ThreadsAndStopsOnTheWayChangeNothing) {
  const auto candidates = [](int threads, const std::vector<int>& limits) {
    const Scratch scratch;
    SearchSettings settings = settings_in(repository() / "examples/spinel-100gpa.toml", scratch);
    settings.threads = threads;
    for (const int limit : limits) {
      settings.max_relaxations = limit;
      search(settings);
    }
    std::vector<std::pair<double, std::vector<std::uint8_t>>> found;
    for (const Record& record : records_in(settings.out)) {
      if (record.job.empty()) found.emplace_back(record.enthalpy, packed(record.structure));
    }
    return found;
  };
  const auto straight = candidates(1, {400});
  ASSERT_EQ(straight.size(), 400U);
  EXPECT_TRUE(candidates(5, {400}) == straight);
  EXPECT_TRUE(candidates(2, {17, 230, 400}) == straight);
}

TEST(Search, ASaddlePointThatIsFoundAgainStaysOut) {
  Ranking ranking(10, {});
  std::vector<Demotion> demotions;
  Record saddle{.id = 1,
                .status = Status::relaxed,
                .enthalpy = -1,
                .structure = rutile(),
                .fingerprint = Fingerprint::of(rutile())};
  ranking.admit(saddle, demotions);
  ASSERT_TRUE(ranking.remove_if_above(1, -2));
  saddle.id = 2;
  ranking.admit(saddle, demotions);
  EXPECT_EQ(std::pair(saddle.is_ranked, saddle.duplicate_of), std::pair(false, RecordId{1}));
}

TEST(Search, ASaddlePointDoesNotPassForTheAnswer) {
  // Cubic MgSiO3 perovskite is stable in its own cell of five atoms, but its octahedra tilt in a doubled one.
  const Scratch scratch;
  const SearchSettings settings = settings_from(R"(formula = "MgSiO3"
pressure = 100
units = 1
breed = false
max_relaxations = 1
seeds = "cubic.vasp"
[engine]
kind = "pair"
cutoff = 8
charges = { Mg = 2, Si = 4, O = -2 }
buckingham = { Mg-O = { A = 1428.5, rho = 0.2945 }, Si-O = { A = 1283.9, rho = 0.3205 }, O-O = { A = 22764, rho = 0.149 } })",
                                                scratch);
  std::ignore = scratch.file(
      "cubic.vasp", "t\n3.3\n1 0 0\n0 1 0\n0 0 1\nMg Si O\n1 1 3\nd\n0 0 0\n.5 .5 .5\n0 .5 .5\n.5 0 .5\n.5 .5 0\n");
  const SearchResult result = search(settings);
  const Record cubic = records_in(result.folder).at(0);
  EXPECT_EQ(cubic.origin, "seed");
  EXPECT_EQ(cubic.space_group, 221);
  EXPECT_FALSE(cubic.is_ranked);
  EXPECT_GT(cubic.falls_to, 0);
  EXPECT_EQ(result.ranking[0].record.structure.size(), 10);
  EXPECT_LT(result.ranking[0].record.enthalpy, cubic.enthalpy - 0.01);
}

TEST(Search, LaterStagesGetTheBestOfTheOneBefore) {
  const Scratch scratch;
  SearchSettings settings = settings_in(repository() / "examples/silicon-stages.toml", scratch);
  settings.max_relaxations = 600;
  const SearchResult result = search(settings);
  const auto store = open_store(result.folder);
  EXPECT_NEAR(store->ranking(1, 1).at(0).enthalpy, -4.3366, 1e-4);
  EXPECT_NEAR(result.ranking[0].record.enthalpy, -4.6304, 1e-4);
  EXPECT_EQ(std::ranges::count(records_in(result.folder), "stage", &Record::origin), 15);
  EXPECT_EQ(search(settings).relaxations, result.relaxations);
}

TEST(Search, BreedingBeatsRandomSearch) {
  const auto lowest = [](bool breeds) {
    double total = 0;
    for (const int seed : {1, 2}) {
      const Scratch scratch;
      SearchSettings settings = settings_from(
          "formula = 'Ni24Al8'\nengine = 'NiAlH_jea.eam.alloy'\nunits = 8\nsymmetry = false\nmax_relaxations = 900",
          scratch);
      settings.breed = breeds;
      settings.seed = seed;
      total += search(settings).ranking[0].record.enthalpy / 2;
    }
    return total;
  };
  EXPECT_LT(lowest(true), lowest(false) - 0.02);
}

/// An engine that goes wrong in a different way for each size of cell, and each time claims a very low energy.
class FaultyEngine final : public Engine {
 public:
  const Evaluation& evaluate(const Structure& structure, const Request& request) override {
    result_ = sound_->evaluate(structure, request);
    const int atoms = structure.size();
    if (atoms == 3) result_.energy = std::nan("");
    if (atoms == 5) fail("the engine failed");
    if (atoms == 7) result_.stress(0, 0) = 1;  // the cell is pulled flat
    if (atoms == 7) result_.energy = structure.volume() - 1e3;
    if (atoms == 6) result_ = {-1e3, std::vector(atoms, Vec3(1, 2, 3)), Mat3::Identity()};  // never at rest
    return result_;
  }
  void reset() override { sound_->reset(); }
  [[nodiscard]] std::unique_ptr<Engine> clone() const override { return std::make_unique<FaultyEngine>(); }
  [[nodiscard]] bool is_cheap() const override { return false; }
  void check(const Composition& /*composition*/) const override {}

 private:
  std::unique_ptr<Engine> sound_ = engine_from("Cu_u3.eam", "Cu");
  Evaluation result_;
};

class Unobserved final : public SearchObserver {
  void generation_done(const GenerationSummary& /*summary*/) override {}
  void guided(const GuideSummary& /*summary*/) override {}
  void stored(std::string_view /*activity*/, const Ledger& /*ledger*/, int /*stage*/) override {}
};

TEST(Search, AFaultCostsOneCandidate) {
  const Scratch scratch;
  Problem problem =
      prepare_search(
          settings_from(
              "formula = 'Cu'\nunits = '3-7'\nengine = 'Cu_u3.eam'\nmax_relaxations = 600\nmax_evaluations = 200",
              scratch))
          .problem;
  problem.workshop.stages = {std::make_shared<FaultyEngine>()};
  const auto store = create_store(scratch / "");
  const auto executor = make_thread_executor(2, [&] { return make_worker(problem, 2); });
  Unobserved observer;
  Search(problem, {*store, *executor, 2, observer, never}).run();
  EXPECT_NEAR(store->ranking(1, 1).at(0).enthalpy, -3.54, 1e-4);
  std::set<int> failed_sizes;
  for (const Record& record : records_in(scratch / "")) {
    if (record.status == Status::failed) failed_sizes.insert(record.units);
  }
  EXPECT_THAT(failed_sizes, ::testing::IsSupersetOf({3, 5, 6, 7}));
}

TEST(Search, NoSoundCandidateIsAnErrorWithTheCause) {
  const Scratch scratch;
  const auto settings = settings_from(
      "formula = 'NaCl'\nunits = 1\nmax_relaxations = 20\n[engine]\nkind = 'pair'\ncutoff = 4\n"
      "charges = { Na = 1, Cl = -1 }\nrepulsion12 = { Na-Cl = 0 }",
      scratch);
  EXPECT_THAT(error_of([&] { search(settings); }), HasSubstr("no structure could be relaxed"));
}

TEST(Ranking, TheLowerDuplicateStaysAndTheSizeIsBounded) {
  Random random(1);
  const auto record = [&](RecordId id, double enthalpy, const Structure& structure) {
    return Record{.id = id,
                  .status = Status::relaxed,
                  .enthalpy = enthalpy,
                  .structure = structure,
                  .fingerprint = Fingerprint::of(structure)};
  };
  std::vector records = {record(1, -1, rutile()), record(2, -0.9995, jiggled(rutile(), 0.003, random)),
                         record(3, -1.0005, repeated(rutile(), 2, 1, 1)),
                         record(4, -1.0005, jiggled(rutile(), 0.4, random)),
                         record(5, -2, jiggled(rutile(), 0.4, random))};
  Ranking ranking(2, {});
  std::vector<Demotion> demotions;
  for (Record& each : records) ranking.admit(each, demotions);
  EXPECT_EQ(records[1].duplicate_of, 1);
  ASSERT_EQ(demotions.size(), 2U);
  EXPECT_EQ(std::pair(demotions[0].id, demotions[0].duplicate_of), (std::pair<RecordId, RecordId>(1, 3)));
  EXPECT_EQ(std::pair(ranking.best().id, ranking.worst().id), (std::pair<RecordId, RecordId>(5, 3)));
}

}  // namespace
}  // namespace druse::test
