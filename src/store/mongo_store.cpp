// The store as one of many searches in a MongoDB database. A lone server has no transactions, so a batch is written
// first, and then made to count by one change to the search's own document. docs/store.md describes the format.
#include <ctime>
#include <random>

#include "base/error.hpp"
#include "base/text.hpp"
#include "store/documents.hpp"
#include "store/kinds.hpp"

namespace druse {
namespace {

constexpr int mongo_format = 1;
constexpr std::time_t seconds_of_a_claim = 900;

constexpr std::array mongo_indexes = {
    R"({"createIndexes": "searches", "indexes": [{"name": "key", "key": {"name": 1}, "unique": true}]})",
    R"({"createIndexes": "structures", "indexes": [
      {"name": "key", "key": {"search": 1, "id": 1}, "unique": true},
      {"name": "ranking", "key": {"search": 1, "stage": 1, "enthalpy_ev_per_atom": 1, "id": 1},
       "partialFilterExpression": {"is_ranked": true}},
      {"name": "generations", "key": {"search": 1, "generation": 1, "id": 1}},
      {"name": "duplicates", "key": {"search": 1, "duplicate_of": 1},
       "partialFilterExpression": {"duplicate_of": {"$gt": 0}}},
      {"name": "enthalpies", "key": {"formula": 1, "pressure_gpa": 1, "enthalpy_ev_per_atom": 1}},
      {"name": "groups", "key": {"space_group": 1, "formula": 1, "enthalpy_ev_per_atom": 1}}]})",
    R"({"createIndexes": "evaluations", "indexes": [{"name": "key", "key": {"search": 1, "id": 1}, "unique": true},
      {"name": "jobs", "key": {"search": 1, "job": 1, "id": 1}}]})",
    R"({"createIndexes": "files", "indexes": [{"name": "key", "key": {"search": 1, "id": 1, "name": 1}, "unique": true}]})"};

Document with(std::string_view key, Document value) { return Document::object({{key, std::move(value)}}); }

/// The limit 0 is none.
std::string sorted_by(std::string_view keys, int limit = 0) {
  return fmt::format(R"("sort": {{{}}}, "limit": {})", keys, limit);
}

class MongoStore final : public Store {
 public:
  MongoStore(const mongo::Address& address, const mongo::Patience& patience)
      : database_(address, patience), name_(address.search), shown_(address.shown()) {}

  /// The folder's own lock keeps out a second writer from the same place, and the claim those from elsewhere.
  void claim_for(const std::string& folder) {
    const Document before = read_head();
    if (before.is_object() && before.at("folder") != folder && !before.at("writer").get<std::string>().empty() &&
        std::time(nullptr) < before.at("written_at").get<std::time_t>() + seconds_of_a_claim) {
      fail("{} is being written by the search in {}; wait for it, or add another #name to the address", shown_,
           before.at("folder").get<std::string>());
    }
    for (const char* index : mongo_indexes) database_.run(index);
    std::random_device entropy;
    const std::string writer = fmt::format("{:08x}{:08x}", entropy(), entropy());
    Document change = with("$set", {{"writer", writer}, {"folder", folder}, {"written_at", std::time(nullptr)}});
    change["$setOnInsert"] = empty_head();
    database_.update("searches", std::array{mongo::Database::Update{with("name", name_), change}}, true);
    own_head_ = read_head();
    writer_ = writer;
    remove_uncounted();
    apply_demotions();
  }

  ~MongoStore() override {
    try {
      database_.lose_patience();
      if (!writer_.empty()) commit(with("writer", ""));
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the claim lapses by itself
    }
  }
  MongoStore(const MongoStore&) = delete;
  MongoStore& operator=(const MongoStore&) = delete;

  [[nodiscard]] std::string address() const override { return shown_; }
  [[nodiscard]] Document settings() const override { return Document::parse(head().at("settings").get<std::string>()); }

  void set_settings(const Document& settings) override {
    const std::string formula = settings.value("formula", "");
    const bool is_kept = formula.empty() || holds(formula, "-");  // a mixture's
    commit({{"settings", settings.dump()},
            {"formula", is_kept ? formula : Composition::parse(formula).with_units(1).formula()},
            {"pressure_gpa", settings.value("pressure", 0.0)}});
  }

  void append(std::span<const Record> records, std::span<const Demotion> demotions) override {
    std::vector<Document> documents;
    std::vector<Document> files;
    for (const Record& record : records) {
      Document& document = documents.emplace_back(record_document(record));
      document["search"] = name_;
      for (const auto* key : {"formula", "pressure_gpa"}) document[key] = own_head_.at(key);
      if (record.status != Status::failed) document["formula"] = record.structure.composition().with_units(1).formula();
      for (const auto& [name, content] : record.files)
        files.push_back({{"search", name_}, {"id", record.id}, {"name", name}, {"content", Document::binary(content)}});
    }
    Document change = with("demotions", Document::array());
    for (const auto& [id, duplicate_of, falls_to] : demotions)
      change["demotions"].push_back({id, duplicate_of, falls_to});
    if (!records.empty()) change["last_id"] = records.back().id;
    renew_claim();
    database_.insert("files", files, after(last_id()));
    database_.insert("structures", documents, after(last_id()));
    commit(change);
    apply_demotions();
  }

  void add_evaluations(std::span<const JobEvaluation> evaluations) override {
    const std::int64_t before = own_head_.at("last_evaluation");
    std::vector<Document> documents;
    for (const JobEvaluation& evaluation : evaluations) {
      Document& document = documents.emplace_back(evaluation_document(evaluation));
      document.update({{"search", name_}, {"id", before + std::ssize(documents)}});
    }
    renew_claim();
    database_.insert("evaluations", documents, after(before));
    commit(with("last_evaluation", before + std::ssize(documents)));
  }

  [[nodiscard]] std::vector<Observation> evaluations_of(const std::string& job) const override {
    std::vector<Observation> found;
    for (JobEvaluation& evaluation : select_evaluations(with("job", job), 0, 0))
      found.push_back(std::move(evaluation.seen));
    return found;
  }

  [[nodiscard]] std::vector<JobEvaluation> evaluations_after(std::int64_t count, int limit) const override {
    return select_evaluations(Document::object(), count, limit);
  }

  [[nodiscard]] bool has_files() const override { return !database_.find("files", after(0), sorted_by("", 1)).empty(); }

  [[nodiscard]] CompressedFiles files_of(RecordId id) const override {
    CompressedFiles files;
    for (const Document& file : database_.find("files", {{"search", name_}, {"id", id}}, sorted_by(R"("name": 1)")))
      files[file.at("name")] = file.at("content").get_binary();
    return files;
  }

  void clear() override {
    commit(empty_head());
    remove_uncounted();
  }

  [[nodiscard]] RecordId last_id() const override { return head().at("last_id"); }

  [[nodiscard]] int last_stage() const override {
    const auto last = select(with("is_ranked", true), sorted_by(R"("stage": -1)", 1));
    return last.empty() ? 0 : last[0].stage;
  }

  [[nodiscard]] bool has_results_of(int stage) const override {
    return !select_evaluations(with("stage", stage), 0, 1).empty() ||
           !select(with("stage", stage), sorted_by(R"("id": -1)", 1)).empty();
  }

  [[nodiscard]] std::optional<Record> find(RecordId id) const override {
    auto found = select(with("id", with("$eq", id)), sorted_by(R"("id": 1)"));
    return found.empty() ? std::nullopt : std::optional(std::move(found[0]));
  }

  [[nodiscard]] std::vector<Record> records_after(RecordId id, int limit) const override {
    return select(after(id), sorted_by(R"("id": 1)", limit));
  }

  [[nodiscard]] std::vector<Record> ranking(int stage, int limit) const override {
    return select({{"is_ranked", true}, {"stage", stage}}, sorted_by(R"("enthalpy_ev_per_atom": 1, "id": 1)", limit));
  }

  [[nodiscard]] std::vector<Record> generation(std::int64_t number) const override {
    return select(with("generation", number), sorted_by(R"("id": 1)"));
  }

  [[nodiscard]] std::optional<double> lowest_enthalpy_until(RecordId id) const override {
    const auto lowest = select(
        {{"id", with("$lt", id + 1)}, {"stage", 1}, {"status", with("$in", Document::array({"relaxed", "sampled"}))}},
        sorted_by(R"("enthalpy_ev_per_atom": 1)", 1));
    return lowest.empty() ? std::nullopt : std::optional(lowest[0].enthalpy);
  }

  [[nodiscard]] std::int64_t times_found(RecordId id) const override {
    std::int64_t count = 0;
    for (Document filter = with("id", with("$eq", id));;) {
      const auto same = select(filter, sorted_by(""));
      if (same.empty()) return std::max<std::int64_t>(count, 1);
      filter = with("duplicate_of", with("$gt", 0));
      for (const Record& record : same) {
        count += record.job.empty() ? 1 : 0;
        filter["duplicate_of"]["$in"].push_back(record.id);
      }
    }
  }

 private:
  static Document empty_head() {
    return {{"format", mongo_format},        {"settings", "null"}, {"formula", ""},
            {"pressure_gpa", 0.0},           {"last_id", 0},       {"last_evaluation", 0},
            {"demotions", Document::array()}};
  }

  [[nodiscard]] Document read_head() const {
    const auto found = database_.find("searches", with("name", name_), sorted_by(""));
    if (found.empty()) return {};
    if (const int format = found[0].value("format", 0); format != mongo_format)
      fail("{} has format {}, and this Druse reads format {}; use the Druse that made it", shown_, format,
           mongo_format);
    return found[0];
  }

  [[nodiscard]] Document head() const {
    Document found = writer_.empty() ? read_head() : own_head_;
    if (found.is_null()) fail("there is no search {}; `druse list` shows them all if the #name is left out", shown_);
    return found;
  }

  void commit(Document change) {
    change["written_at"] = std::time(nullptr);
    const mongo::Database::Update update{{{"name", name_}, {"writer", writer_}}, with("$set", change)};
    if (database_.update("searches", {&update, 1}) == 0)
      throw StoreError(shown_ + " has been taken over by another search, so this one has stopped");
    own_head_.update(change);
  }

  /// After a long silence, another search may have taken over.
  void renew_claim() {
    if (std::time(nullptr) > own_head_.at("written_at").get<std::time_t>() + seconds_of_a_claim / 2)
      commit(Document::object());
  }

  void remove_uncounted() {
    for (const char* collection : {"structures", "files"}) database_.remove(collection, after(last_id()));
    database_.remove("evaluations", after(own_head_.at("last_evaluation")));
  }

  void apply_demotions() {
    std::vector<mongo::Database::Update> updates;
    for (const Document& demotion : own_head_.at("demotions")) {
      updates.push_back(
          {{{"search", name_}, {"id", demotion[0]}},
           with("$set", {{"is_ranked", false}, {"duplicate_of", demotion[1]}, {"falls_to", demotion[2]}})});
    }
    database_.update("structures", updates);
  }

  [[nodiscard]] Document after(std::int64_t id) const { return {{"search", name_}, {"id", with("$gt", id)}}; }

  /// As of the last commit, whose demotions may not have reached their records yet.
  [[nodiscard]] std::vector<Record> select(Document filter, const std::string& options) const {
    const Document state = head();
    std::map<RecordId, const Document*> demoted;
    for (const Document& demotion : state.at("demotions")) {
      demoted[demotion[0]] = &demotion;
      if (filter.contains("is_ranked")) filter["id"]["$nin"].push_back(demotion[0]);
    }
    filter["search"] = name_;
    filter["id"]["$lte"] = state.at("last_id");
    std::vector<Record> records;
    for (const Document& document : database_.find("structures", filter, options)) {
      Record& record = records.emplace_back(record_in(document));
      if (!demoted.contains(record.id)) continue;
      record.is_ranked = false;
      record.duplicate_of = demoted[record.id]->at(1);
      record.falls_to = demoted[record.id]->at(2);
    }
    return records;
  }

  [[nodiscard]] std::vector<JobEvaluation> select_evaluations(Document filter, std::int64_t skipped, int limit) const {
    filter.update(after(skipped));
    filter["id"]["$lte"] = head().at("last_evaluation");
    const auto documents = database_.find("evaluations", filter, sorted_by(R"("id": 1)", limit));
    std::vector<JobEvaluation> evaluations(documents.size());
    std::ranges::transform(documents, evaluations.begin(), evaluation_in);
    return evaluations;
  }

  mongo::Database database_;
  std::string name_, shown_;
  std::string writer_;  ///< empty for a reader
  Document own_head_;
};

}  // namespace

std::unique_ptr<Store> mongo_store(const mongo::Address& address, const mongo::Patience& patience,
                                   const std::optional<Path>& writer) {
  if (address.search.empty()) fail("{} holds many searches; add #name, which `druse list` shows", address.shown());
  auto store = std::make_unique<MongoStore>(address, patience);
  if (writer) store->claim_for(std::filesystem::weakly_canonical(std::filesystem::absolute(*writer)));
  return store;
}

std::string unused_name(const mongo::Address& address, const mongo::Patience& patience, const std::string& wanted) {
  const mongo::Database database(address, patience);
  std::string name = wanted;
  for (int count = 1; !database.find("searches", with("name", name), sorted_by("")).empty();)
    name = fmt::format("{}-{}", wanted, ++count);
  return name;
}

std::optional<std::vector<StoredSearch>> searches_at(const std::string& address) {
  if (!mongo::Address::is_one(address) || !mongo::Address(address).search.empty()) return std::nullopt;
  std::vector<StoredSearch> searches;
  const mongo::Database database(mongo::Address(address), {});
  for (const Document& head : database.find("searches", with("formula", with("$ne", "")), sorted_by(R"("name": 1)")))
    searches.push_back({head.at("name"), head.at("formula"), head.at("pressure_gpa"), head.at("last_id")});
  return searches;
}

}  // namespace druse
