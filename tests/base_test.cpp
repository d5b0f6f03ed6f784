#include <atomic>

#include "base/team.hpp"
#include "base/text.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

TEST(Text, ReadsFortranNumbers) {
  EXPECT_EQ(parse_number("1.5D-03"), 1.5e-3);
  EXPECT_EQ(parse_number("+.5d+1"), 5);
  EXPECT_EQ(parse_number("-2.5q0"), -2.5);
  EXPECT_EQ(parse_number("0.25-101"), 0.25e-101);
  EXPECT_EQ(parse_number("1e-400"), 0);
  EXPECT_EQ(parse_fraction("-1/4"), -0.25);
  for (const auto* bad : {"", "nan", "inf", "1e999", "1.5x", "1-2", "0.5-0.5", "1,5", "--1", "+-1", "e5", "1/0"}) {
    EXPECT_EQ(parse_fraction(bad), std::nullopt) << bad;
  }
}

TEST(Text, PrintedNumbersComeBackExactly) {
  for_all(200, [](Random& random) {
    const double number = random.normal() * std::pow(10, random.uniform(-200, 200));
    std::string text = fmt::format("{:.17e}", number);
    text[text.find('e')] = "eEdD"[random.below(4)];
    EXPECT_EQ(parse_number(text), number);
  });
}

TEST(Files, LineEndsAndByteOrderMarkGo) {
  EXPECT_EQ(read_text(Scratch().file("text", "\xEF\xBB\xBFone\r\ntwo\rthree\n")), "one\ntwo\nthree\n");
  EXPECT_THAT(error_of([] { read_text(Scratch().file("wide", std::string("a\0b\0", 4))); }), HasSubstr("UTF-8"));
}

TEST(Files, UnfinishedOutputLeavesTheOldFile) {
  const Scratch scratch;
  const auto path = scratch.file("kept", "old");
  OutputFile(path).write("new");
  EXPECT_EQ(read_text(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch / ""), {}), 1);
}

TEST(Settings, ComeFromFilesAndFlags) {
  double pressure = 0;
  double share = 0;
  std::vector<int> units;
  Path file;
  Settings settings;
  settings.add("pressure", &pressure, "").range(0, 100).measures(Quantity::pressure);
  settings.add("shares.hop", &share, "");
  const Setting& units_setting = settings.add("units", &units, "").range(1, 100);
  settings.add("file", &file, "");
  const Scratch scratch;
  const auto assign = [&](std::string_view text) { settings.assign(Table::read_toml(scratch.file("s.toml", text))); };

  assign("pressure = '50 kbar'\nfile = 'x'\n[shares]\nhop = 2");
  units_setting.assign_flag({"4-6,1", "5"});
  EXPECT_EQ(pressure, 5);
  EXPECT_EQ(share, 2);
  EXPECT_EQ(file, scratch / "x");
  EXPECT_EQ(units, (std::vector{1, 4, 5, 6}));

  EXPECT_THAT(error_of([&] { assign("\npresure = 1"); }),
              AllOf(HasSubstr("s.toml, line 2"), HasSubstr("did you mean 'pressure'")));
  EXPECT_THAT(error_of([&] { assign("[shares]\nhip = 1"); }), AllOf(HasSubstr("shares.hip"), HasSubstr("'hop'")));
  EXPECT_THAT(error_of([&] { assign("pressure = 101"); }), HasSubstr("from 0 to 100"));
  EXPECT_THAT(error_of([&] { assign("pressure = nan"); }), HasSubstr("finite"));
  EXPECT_THAT(error_of([&] { assign("pressure = '1 Ry'"); }), HasSubstr("unknown unit"));
  EXPECT_THAT(error_of([&] { assign("units = [1.5]"); }), HasSubstr("whole number"));
  EXPECT_THAT(error_of([&] { assign("units = " + std::string(5000, '[')); }), HasSubstr("not valid TOML"));
}

TEST(Threads, RunEachIndexOnceAndReportTheFirstFailure) {
  std::atomic<int> total = 0;
  Team team(3);
  team.for_each(10, [&](int outer) { team.for_each(100, [&](int inner) { total += 100 * outer + inner; }); });
  EXPECT_EQ(total, 499500);
  EXPECT_EQ(error_of([&] {
              team.for_each(100, [](int index) {
                if (index >= 7) fail("{}", index);
              });
            }),
            "7");
}

}  // namespace
}  // namespace druse::test
