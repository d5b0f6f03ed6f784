#include <csignal>
#include <iomanip>
#include <thread>

#include "base/text.hpp"
#include "formats/structure_file.hpp"
#include "store/location.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

using Arguments = std::vector<std::string>;

Arguments nickel_search(const std::string& folder, const std::string& limit, const Arguments& more = {}) {
  Arguments arguments = {"search", "Ni12Al4", "--engine", "NiAlH_jea.eam.alloy", "--out", folder, "--max-relaxations",
                         limit,    "--json"};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}

RecordId stored_in(const std::string& folder) {
  RecordId count = 0;
  error_of([&] { count = open_store(folder)->last_id(); });
  return count;
}

void wait_until_stored(const std::string& folder, RecordId count) {
  while (stored_in(folder) < count) std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

Document ranking_in(const Scratch& scratch, const std::string& folder) {
  Document listed = run(scratch, {"list", folder, "--top", "2000", "--json"}).json();
  for (Document& structure : listed["structures"]) structure.erase("file");
  return listed;
}

TEST(Program, SearchWritesFilesThatHoldWhatItReports) {
  const Scratch scratch;
  const Finished finished = run(scratch, nickel_search("my run's $x", "300", {"--pressure", "10"}));
  const Document best = finished.json()["best"];
  EXPECT_THAT(finished.errors, AllOf(HasSubstr("1 to 4 formula units"), ::testing::Not(HasSubstr("\r"))));
  EXPECT_EQ(run(scratch, {"info", best["file"], "--json"}).json()["space_group"], best["space_group"]);
  const Document relaxed =
      run(scratch, {"relax", best["file"], "--engine", "NiAlH_jea.eam.alloy", "--pressure", "100kbar", "--json"})
          .json();
  EXPECT_NEAR(relaxed["enthalpy_ev"].get<double>() / relaxed["atoms"].get<int>(),
              best["enthalpy_ev_per_atom"].get<double>(), 1e-7);
  EXPECT_EQ(std::ranges::count(read_text(scratch / "my run's $x/generations.txt"), '\n'), 11);

  const Document generation = run(scratch, {"list", "my run's $x", "--generation", "9", "--json"}).json();
  EXPECT_EQ(generation["structures"].size(), 30U);
  EXPECT_THAT(run(scratch, {"list", "my run's $x", "--generation", "9"}).output,
              AllOf(HasSubstr("lowest so far"), HasSubstr(" of ")));
  const Document exported =
      run(scratch, {"export", "my run's $x", "--top", "3", "--format", "res", "--out", "three", "--json"}).json();
  EXPECT_EQ(run(scratch, {"compare", exported["files"][0], best["file"], "--json"}).json()["same"], true);
  EXPECT_EQ(run(scratch, {"compare", exported["files"][1], best["file"], "--json"}).json()["same"], false);
  const int all = run(scratch, {"export", "my run's $x", "--all", "--out", "all.extxyz", "--json"}).json()["count"];
  EXPECT_EQ(std::ssize(read_structures(scratch / "all.extxyz")), all);
  EXPECT_GT(all, 250);
}

TEST(Program, KillsAndFullDisksLoseNothing) {
  const Scratch scratch;
  const std::string limit = "12000";
  std::ignore = run(scratch, nickel_search("straight", limit)).json();
  for (const int signal : {SIGKILL, SIGINT, SIGKILL}) {
    Process search(scratch, nickel_search("broken", "1000000", {"--threads", "1"}));
    wait_until_stored(scratch / "broken", stored_in(scratch / "broken") + 1);
    const RecordId seen = stored_in(scratch / "broken");
    search.send(signal);
    EXPECT_EQ(search.wait().exit_code, signal == SIGKILL ? -SIGKILL : 2);
    EXPECT_GE(stored_in(scratch / "broken"), seen);
  }
  const RecordId before = stored_in(scratch / "broken");
  const auto size = std::filesystem::file_size(scratch / "broken/search.db");
  const Finished full = Process(scratch, nickel_search("broken", limit), size + 20'000).wait();
  EXPECT_THAT(full.errors, HasSubstr("make room on the disk"));
  EXPECT_GE(stored_in(scratch / "broken"), before);
  std::ignore = run(scratch, nickel_search("broken", limit)).json();
  EXPECT_TRUE(ranking_in(scratch, "broken") == ranking_in(scratch, "straight"));
  EXPECT_EQ(read_text(scratch / "broken/generations.txt"), read_text(scratch / "straight/generations.txt"));
}

TEST(Program, ARunningSearchCanBeReadButNotJoined) {
  const Scratch scratch;
  const Process first(scratch, nickel_search("run", "100000000", {"--threads", "1"}));
  wait_until_stored(scratch / "run", 100);
  EXPECT_THAT(run(scratch, nickel_search("run", "100")).errors, HasSubstr("another search is running"));
  EXPECT_FALSE(run(scratch, {"list", "run", "--json"}).json()["structures"].empty());
  EXPECT_GT(run(scratch, {"export", "run", "--json"}).json()["count"], 0);
}

TEST(Program, ChangedSettingsAreRefused) {
  const Scratch scratch;
  std::ignore = run(scratch, nickel_search("run", "50")).json();
  EXPECT_THAT(run(scratch, nickel_search("run", "60", {"--seed", "2"})).errors, HasSubstr("seed = 1, not 2"));
  EXPECT_THAT(run(scratch, nickel_search("run", "60", {"--no-symmetry"})).errors,
              HasSubstr("symmetry = true, not false"));
  const auto with_sigma = [&](const std::string& sigma) {
    const auto file = scratch.file("own.sw", "Si Si Si 2.17 " + sigma + " 1.8 21 1.2 -0.333 7.05 0.6 4 0 0\n");
    return run(scratch, {"search", "Si2", "--engine", file, "--max-relaxations", "20"});
  };
  EXPECT_EQ(with_sigma("2.1").exit_code, 0);
  EXPECT_THAT(with_sigma("2.2").errors, HasSubstr("has since changed"));
}

TEST(Program, MistakesGetOneMessageAndNoFolder) {
  const Scratch scratch;
  const std::string tio2 = repository() / "examples/tio2.toml";
  for (const auto& [arguments, message] : std::vector<std::pair<Arguments, std::string>>{
           {{"serch", "Si"}, "did you mean 'search'"},
           {{"search", "Si", "--guide", "dft"}, "expected learn, none or"},
           {{"search", tio2, "--presure", "3"}, "did you mean '--pressure'"},
           {{"search", tio2, "--time", "soon"}, "--time: expected a number"},
           {{"search", tio2, "--units", "1", "--groups", "230"}, "none of the space groups"},
           {{"search", "Ti2O3", "--engine", tio2}, "net charge"},
           {{"search", "Si9999", "--engine", "Si.sw"}, "over the limit"},
           {{"search", tio2, "--seeds", reference("files/CONTCAR")}, "not a multiple of TiO2"},
           {{"info", "absent.cif"}, "absent.cif"},
           {{"list", "."}, "does not exist"},
           {{"generate", "Si8", "--out", "si.pdb"}, "does not tell the format"},
       }) {
    const Finished finished = run(scratch, arguments);
    EXPECT_EQ(finished.exit_code, 2);
    EXPECT_EQ(finished.output, "");
    EXPECT_THAT(finished.errors, HasSubstr(message));
    EXPECT_EQ(std::ranges::count(finished.errors, '\n'), 1);
  }
  EXPECT_TRUE(std::filesystem::is_empty(scratch / ""));
}

TEST(Program, GenerateIsTheSameOnAnyThreadsAndConverts) {
  const Scratch scratch;
  for (const std::string threads : {"1", "3"}) {
    std::ignore =
        run(scratch, {"generate", "Ti4O8", "--count", "40", "--threads", threads, "--out", threads + ".res", "--json"})
            .json();
  }
  EXPECT_EQ(read_text(scratch / "1.res"), read_text(scratch / "3.res"));
  EXPECT_EQ(run(scratch, {"convert", "1.res", "all.cif", "--json"}).json()["count"], 40);
  EXPECT_THAT(run(scratch, {"info", "all.cif"}).errors, HasSubstr("--index"));
  EXPECT_EQ(run(scratch, {"info", "all.cif", "--index", "-1", "--json"}).json()["space_group"],
            run(scratch, {"info", "1.res", "--index", "40", "--json"}).json()["space_group"]);
}

TEST(Program, OneVacancyMakesAnotherStructure) {
  const Scratch scratch;
  Structure large = repeated(diamond("Si", 5.43), 6, 6, 6);
  const auto perfect = scratch.file("perfect.vasp", format_structure(Format::poscar, large));
  large.elements.pop_back();
  large.fractional.pop_back();
  const auto vacancy = scratch.file("vacancy.vasp", format_structure(Format::poscar, large));
  EXPECT_EQ(run(scratch, {"compare", perfect, vacancy, "--json"}).json()["same"], false);
}

TEST(Docs, TheTutorialLeadsToACheckedDiamond) {
  const Scratch folder;
  const std::string tutorial = read_text(repository() / "docs/tutorial.md");
  std::map<std::string, std::string> outputs;
  for (const std::string_view line : split(tutorial, "\n")) {
    if (!line.starts_with("    ./druse ")) continue;
    Arguments words;
    std::istringstream command{std::string(line.substr(12))};
    for (std::string word; command >> std::quoted(word);) words.push_back(word);
    const Finished finished = run(folder, words);
    ASSERT_EQ(finished.exit_code, 0) << line << finished.errors;
    outputs[words[0]] = finished.output;
  }
  EXPECT_THAT(outputs["search"], HasSubstr("Best: Si2, Fd-3m"));
  EXPECT_THAT(outputs["list"], HasSubstr(", tie"));
  EXPECT_THAT(outputs["phonons"], AllOf(HasSubstr("stable"), ::testing::Not(HasSubstr("unstable"))));
  EXPECT_THAT(outputs["relax"], AllOf(HasSubstr("Fd-3m"), HasSubstr("Band gap     0.7")));
  EXPECT_EQ(run(folder, {"info", "POSCAR", "--json"}).json()["space_group"], 227);
}

TEST(Docs, ReferencePageIsCurrent) {
  EXPECT_EQ(run(Scratch(), {"--reference"}).output, read_text(repository() / "docs/settings.md"))
      << "run: ./druse --reference > docs/settings.md";
}

}  // namespace
}  // namespace druse::test
