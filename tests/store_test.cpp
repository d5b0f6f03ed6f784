#include <sqlite3.h>
#include <unistd.h>

#include "base/child.hpp"
#include "base/compression.hpp"
#include "base/text.hpp"
#include "store/documents.hpp"
#include "store/location.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

using ::testing::ElementsAre;

Record ranked(RecordId id, double enthalpy, int stage = 1) {
  return {.id = id,
          .stage = stage,
          .generation = 1 + id / 4,
          .status = Status::relaxed,
          .enthalpy = enthalpy,
          .structure = rutile(),
          .is_ranked = true};
}

std::vector<RecordId> ids_of(const std::vector<Record>& records) {
  std::vector<RecordId> ids(records.size());
  std::ranges::transform(records, ids.begin(), &Record::id);
  return ids;
}

JobEvaluation evaluation(const std::string& job, double energy, int stage = 1) {
  return {job, stage, {rutile(), energy, std::vector<Vec3>(6, Vec3{1, 2, energy}), Mat3::Constant(energy), true}};
}

/// The parameter is the address of a server, or empty for SQLite.
class EitherStore : public ::testing::TestWithParam<std::string> {
 protected:
  std::unique_ptr<Store> create() {
    const std::string name = content_hash(scratch / "");
    auto store = create_store(scratch / "", GetParam().empty() ? "" : fmt::format("{}/suite#{}", GetParam(), name));
    note_store_in(scratch / "", *store);
    if (store->settings().is_null()) store->set_settings({{"formula", "Ti2O4"}, {"pressure", 1.5}, {"a.$b", "'"}});
    return store;
  }
  [[nodiscard]] std::unique_ptr<const Store> open() const { return open_store(scratch / ""); }

  Scratch scratch;
};

TEST_P(EitherStore, KeepsRecordsWhole) {
  const std::vector<Record> records = {
      {.id = 1,
       .stage = 2,
       .job = "{\"$ne\": 1}",
       .plan = 5'000'000'000,
       .generation = 4,
       .origin = "crossover",
       .parents = {7, 9},
       .units = 2,
       .start_group = 14,
       .status = Status::rough,
       .note = "'; DROP TABLE structures",
       .enthalpy = -1.0 / 3,
       .space_group = 136,
       .evaluations = 17,
       .structure = rutile(),
       .reversed_spins = {0, 1, 0, 0, 0, 0},
       .fingerprint = Fingerprint::of(rutile()),
       .predicted = 0.1,
       .uncertainty = 0.2,
       .duplicate_of = 3,
       .falls_to = 4},
      {.id = 2, .note = "two\nlines", .files = {{"OUT.CAR", compressed(std::string(100'000, '\0'))}}}};
  create()->append(records, {});
  const auto store = open();
  for (const Record& record : records)
    EXPECT_EQ(record_document(store->find(record.id).value_or(Record())), record_document(record));
  EXPECT_EQ(store->settings().at("a.$b"), "'");
  EXPECT_EQ(decompressed(store->files_of(2).at("OUT.CAR")), std::string(100'000, '\0'));
  EXPECT_TRUE(store->files_of(1).empty());
  EXPECT_FALSE(store->find(3));
}

TEST_P(EitherStore, RanksAndFollowsDemotions) {
  const auto writer = create();
  writer->append(std::vector{ranked(1, -1), ranked(2, -3), ranked(3, -2)}, {});
  Record again = ranked(5, -2.9);
  again.is_ranked = false;
  again.duplicate_of = 2;
  writer->append(std::vector{ranked(4, -3.1), again, ranked(6, -9, 2)}, std::vector<Demotion>{{2, 4}, {1, 0, 3}});
  const auto reader = open();
  for (const Store* store : {static_cast<const Store*>(writer.get()), reader.get()}) {
    EXPECT_THAT(ids_of(store->ranking(1, 10)), ElementsAre(4, 3));
    EXPECT_THAT(ids_of(store->ranking(1, 1)), ElementsAre(4));
    EXPECT_THAT(ids_of(store->records_after(2, 3)), ElementsAre(3, 4, 5));
    EXPECT_THAT(ids_of(store->generation(2)), ElementsAre(4, 5, 6));
    EXPECT_EQ(store->find(1).value_or(Record()).falls_to, 3);
    EXPECT_EQ(std::tuple(store->last_id(), store->last_stage(), store->times_found(4)), std::tuple(6, 2, 3));
    EXPECT_EQ(store->lowest_enthalpy_until(3), -3);
    EXPECT_EQ(store->lowest_enthalpy_until(0), std::nullopt);
    EXPECT_EQ(std::pair(store->has_results_of(2), store->has_results_of(3)), std::pair(true, false));
  }
}

TEST_P(EitherStore, KeepsEvaluationsInOrderAcrossReopening) {
  create()->add_evaluations(std::vector{evaluation("a", 3), evaluation("b", 2, 2)});
  create()->add_evaluations(std::vector{evaluation("a", 1)});
  const auto seen = open()->evaluations_of("a");
  ASSERT_EQ(seen.size(), 2U);
  EXPECT_EQ(evaluation_document({"a", 1, seen[1]}), evaluation_document(evaluation("a", 1)));
  EXPECT_EQ(open()->evaluations_after(1, 1).at(0).job, "b");
  EXPECT_TRUE(open()->has_results_of(2));
}

TEST_P(EitherStore, IsCopiedWholeInBothDirections) {
  const Scratch other;
  const auto source = create_store(other / "");
  source->set_settings({{"formula", "Si"}});
  std::vector<Record> records;
  std::vector<JobEvaluation> evaluations;
  for (int id = 1; id <= 1100; ++id) {
    records.push_back(ranked(id, -0.001 * (id % 37)));
    evaluations.push_back(evaluation("job", id));
  }
  records[700].files = {{"log", compressed("text")}};
  source->append(records, {});
  source->add_evaluations(evaluations);
  create()->append(std::vector{ranked(1, -50)}, {});
  source->copy_to(*create());
  copy_run(scratch / "", other / "back");
  const auto back = open_store(other / "back");
  EXPECT_EQ(back->settings(), source->settings());
  EXPECT_EQ(ids_of(back->ranking(1, 2000)), ids_of(source->ranking(1, 2000)));
  EXPECT_EQ(back->evaluations_of("job").at(1099).energy, 1100);
  EXPECT_EQ(back->files_of(701), records[700].files);
  EXPECT_THAT(error_of([&] { copy_run(other / "", other / "back"); }), HasSubstr("holds a search already"));
}

INSTANTIATE_TEST_SUITE_P(SQLite, EitherStore, ::testing::Values(""), [](const auto&) { return "File"; });
INSTANTIATE_TEST_SUITE_P(MongoDB, EitherStore,
                         ::testing::Values(environment_variable("DRUSE_TEST_MONGO").value_or("no server")));

TEST(Store, ANewerFormatIsRefused) {
  const Scratch scratch;
  create_store(scratch / "");
  sqlite3* database = nullptr;
  sqlite3_open((scratch / store_file_name).c_str(), &database);
  sqlite3_exec(database, "PRAGMA user_version = 99", nullptr, nullptr, nullptr);
  sqlite3_close(database);
  EXPECT_THAT(error_of([&] { open_store(scratch / ""); }), HasSubstr("has format 99"));
}

TEST(Store, NoMistakeInAnAddressShowsItsPassword) {
  const Scratch scratch;
  const std::vector<std::string> search = {"search", "Cu", "--engine", "Cu_u3.eam"};
  for (const std::string address :
       {"mongodb://ada:hun/ter2@host/db", "mongodb://ada:hun@ter2@host", "mongodb://ada:12#ter2@host/db",
        "mongodb://ada:hun%ter2@host/db", "mongo://ada:hunter2@host", "mongodb:/ada:hunter2@host",
        "mongodb://ada:hunter2@host:x/db?tlsCertificateKeyFilePassword=ter2"}) {
    for (const std::string& flag : {"--store=" + address, "--stor=" + address, address}) {
      auto arguments = search;
      arguments.push_back(flag);
      const Finished finished = run(scratch, arguments);
      EXPECT_EQ(finished.exit_code, 2) << flag;
      EXPECT_FALSE(holds(finished.errors, "ter2") || holds(finished.errors, "hun")) << finished.errors;
    }
    EXPECT_FALSE(holds(run(scratch, {"list", address}).errors, "ter2")) << address;
  }
  EXPECT_THAT(run(scratch, {"list", "mongodb://ada@127.0.0.1:1/db"}).errors, HasSubstr("needs its user's password"));
}

}  // namespace
}  // namespace druse::test
