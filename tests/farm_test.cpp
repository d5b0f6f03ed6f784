#include <csignal>
#include <thread>

#include "base/scratch.hpp"
#include "base/text.hpp"
#include "farm/frames.hpp"
#include "farm/scheduler.hpp"
#include "search/job_queue.hpp"
#include "store/documents.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

using ::testing::ElementsAre;

TEST(Frames, SurviveAnySplitAndTheChatterOfALoginShell) {
  for_all(30, [](Random& random) {
    std::vector<Document> sent;
    std::string stream;
    for (int i = 0; i < 5; ++i) {
      std::vector<std::uint8_t> bytes(random.below(300));
      for (auto& byte : bytes) byte = random.below(256);
      sent.push_back(
          {{"bytes", Document::binary(bytes)}, {"inner", frame_of({{"x", 1}}).substr(0, 9)}, {"y", random.normal()}});
      stream += std::string(random.below(3) * 7UL, 'd') + frame_of(sent.back());
    }
    FrameReader reader;
    std::vector<Document> received;
    for (std::size_t at = 0, size = 0; at < stream.size(); at += size) {
      reader.add(stream.substr(at, size = 1 + random.below(40)));
      while (auto document = reader.next()) received.push_back(*document);
    }
    EXPECT_EQ(received, sent);
  });
}

TEST(Shell, AnyWordStaysText) {
  for_all(20, [](Random& random) {
    constexpr std::string_view marks = " '\"$`\\\n;*(){}~#!a=";
    Arguments words = {"printf", "%s|"};
    std::string expected;
    for (int i = 0; i < 8; ++i) {
      std::string word(random.below(6), ' ');
      for (char& c : word) c = marks[random.below(marks.size())];
      expected += words.emplace_back(word) + "|";
    }
    EXPECT_EQ(run_program({.words = {"bash", "-c", shell_line(words)}}).output, expected);
  });
}

TEST(ScratchFolder, IsPrivateAndSweepsUpOnlyOrphans) {
  const Scratch parent;
  Path orphan;
  {
    const ScratchFolder gone(parent / "");
    EXPECT_EQ(std::filesystem::status(orphan = gone.path()).permissions(), std::filesystem::perms::owner_all);
  }
  EXPECT_FALSE(std::filesystem::exists(orphan));
  const ScratchFolder alive(parent / "");
  for (const Path& folder : {orphan, alive.path(), Path(parent / "druse-Si8-0GPa")}) {
    make_folder(folder);
    std::filesystem::last_write_time(folder, std::filesystem::last_write_time(folder) - std::chrono::hours(1));
  }
  const ScratchFolder next(parent / "");
  EXPECT_FALSE(std::filesystem::exists(orphan));
  EXPECT_TRUE(std::filesystem::exists(alive.path()) && std::filesystem::exists(parent / "druse-Si8-0GPa"));
}

TEST(ScratchFolder, GoesEvenIfItsJanitorWasKilled) {
  const Scratch parent;
  {
    const ScratchFolder folder(parent / "");
    const std::string pattern = "janitor .*" + folder.path().filename().string();
    ASSERT_EQ(run_program({.words = {"pkill", "-KILL", "-f", pattern}}).exit_code, 0);
  }
  EXPECT_TRUE(std::filesystem::is_empty(parent / ""));
}

TEST(Janitor, OutlivesASignalInItsFirstInstant) {
  Child shell({.words = {"/bin/sh", "-c", "trap '' TERM; read -r _; exit 7"}, .blocks_signals = true});
  shell.send_signal(SIGTERM);
  shell.input.close();
  EXPECT_EQ(shell.wait(60), 7);
}

TEST(ThreadExecutor, KeepsWithinItsCoresAndDoesNotBlameATaskForTheCallersError) {
  std::atomic<int> busy = 0;
  std::atomic<int> most = 0;
  const auto executor = make_thread_executor(4, [&] {
    return [&](const Task& task, const TaskLink& link) {
      most = std::max<int>(most, busy += task.size.cores);
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      busy -= task.size.cores;
      return Document(error_of(link.checkpoint));
    };
  });
  for (int id = 0; id < 30; ++id) executor->submit({.id = id, .size = {1 + id % 3}});
  for (int i = 0; i < 30; ++i) EXPECT_TRUE(executor->next([] { return false; }));
  EXPECT_LE(most, 4);

  const auto alone = make_thread_executor(
      1, [] { return [](const Task&, const TaskLink& link) { return Document(error_of(link.checkpoint)); }; });
  alone->submit({});
  EXPECT_EQ(error_of([&] { alone->next([]() -> bool { fail("the disk is full"); }); }), "the disk is full");
}

/// Runs jobs that fail as the text says, with a letter for each cause and a dot for success. Returns what came back.
std::string outcomes_of(std::string_view script, bool is_trusted) {
  const auto executor = make_thread_executor(1, [&] {
    return [&](const Task& task, const TaskLink&) {
      const char fate = script[task.id];
      Document output = outcome_document({.note = fmt::format("{} at step {}\nlog {}", fate, task.id, task.id)});
      if (fate != '.') mark_fault(output, Hope::none);
      return output;
    };
  });
  JobQueue queue(*executor);
  if (is_trusted) queue.trust_stage(1);
  for (std::size_t i = 0; i < script.size(); ++i) queue.submit(Job({}, {}));
  std::string taken;
  const std::string error = error_of([&] {
    while (taken.size() < script.size()) taken += queue.next([] { return false; }).value_or(Record()).note.at(0);
  });
  return taken + (holds(error, "log") ? "!" : "");
}

TEST(JobQueue, OnlyFaultsThatAreAllAlikeStopASearchAndNoneOfThoseIsKept) {
  EXPECT_EQ(outcomes_of("aaaa.aaaaaaa.aa", false), "aaaa.aaaaaaa.aa");
  EXPECT_EQ(outcomes_of("aaa", false), "!");
  EXPECT_EQ(outcomes_of("aaa", true), "aaa");
  EXPECT_EQ(outcomes_of("..aaaaaaaaaaaa....", false), "..!");
  EXPECT_EQ(outcomes_of("abababababababab.", false), "abababababababab.");
}

TEST(Farm, SlurmsTimesAndSlots) {
  EXPECT_EQ(seconds_in_slurm_time("1-02:03:04"), 93784);
  EXPECT_EQ(seconds_in_slurm_time("2-12"), 216000);
  EXPECT_EQ(seconds_in_slurm_time("30:15"), 1815);
  EXPECT_EQ(seconds_in_slurm_time("UNLIMITED"), std::nullopt);
  const Nodes nodes = {{"a", 16}, {"b", 16}, {"c", 16}, {"d", 16}, {"e", 12}};
  EXPECT_THAT((std::array{slots_on(nodes, {8}), slots_on(nodes, {32}), slots_on(nodes, {32, true})}),
              ElementsAre(9, 0, 2));
}

TEST(Farm, ADryRunShowsEachSizeAndKeepsTextAsText) {
  const Scratch folder;
  const auto plan = [&](const std::string& farm) {
    const Finished finished =
        run(folder, {"search", folder.file("s.toml", "formula = 'Si8'\n[farm]\n" + farm), "--dry-run"});
    return finished.output + finished.errors;
  };
  EXPECT_THAT(plan("kind = 'slurm'\nnodes = 45\ntime = '1-00:00:30'\naccount = 'a $b'\nprogram = \"/my 'druse'\"\n"
                   "cores = { generate = 4, coarse = 16, medium = 32, fine = 64 }"),
              AllOf(HasSubstr("--nodes=45 --exclusive --mem=0 --time=1441 '--account=a $b'"),
                    ::testing::ContainsRegex("task=4 .*task=16 .*task=16 .*task=32 .*task=64 ")));
  EXPECT_THAT(plan("kind = 'HTCondor'\ncores = [2, 3, 5]\nsubmit = ['Requirements = OpSys == \"LINUX\"']"),
              AllOf(HasSubstr("WORKER 5 5000"), HasSubstr("requirements = $(druse_nodes) && (OpSys == \"LINUX\")")));
  EXPECT_THAT(plan("kind = 'slurm'\ntime = 90"), HasSubstr("could be seconds or minutes"));
  EXPECT_THAT(plan("kind = 'slurm'\ncores = [1, 2]"), HasSubstr("has 3 stages"));
  EXPECT_THAT(plan("kind = 'slurm'\noptions = '--qos long'"), HasSubstr("one word"));
  EXPECT_THAT(plan("nodes = 8"), HasSubstr("farm.nodes is given, but not farm.kind"));
  EXPECT_THAT(plan("kind = 'slrum'"), HasSubstr("did you mean 'slurm'"));
  EXPECT_FALSE(std::filesystem::exists(folder / "druse-Si8-0GPa"));
}

}  // namespace
}  // namespace druse::test
