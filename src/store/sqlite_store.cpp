// The store as one SQLite file. It keeps SQLite's rollback journal: a write-ahead log would need shared memory, which
// cluster file systems lack, and room on the disk even to read. docs/store.md describes the format.
#include <cmath>

#include "base/error.hpp"
#include "store/kinds.hpp"
#include "store/sqlite.hpp"

namespace druse {
namespace {

constexpr std::int64_t application_id = 0x44727573;  // "Drus"
constexpr std::int64_t format_version = 4;

constexpr const char* schema = R"(
CREATE TABLE search (settings TEXT NOT NULL);
CREATE TABLE structures (
  id INTEGER PRIMARY KEY,
  stage INTEGER NOT NULL,
  job TEXT NOT NULL,
  generation INTEGER NOT NULL,
  operator TEXT NOT NULL,
  parents TEXT NOT NULL,
  units INTEGER NOT NULL,
  start_group INTEGER NOT NULL,
  status TEXT NOT NULL,
  note TEXT NOT NULL,
  enthalpy_ev_per_atom REAL,
  space_group INTEGER NOT NULL,
  evaluations INTEGER NOT NULL,
  is_ranked INTEGER NOT NULL,
  duplicate_of INTEGER NOT NULL,
  falls_to INTEGER NOT NULL,
  structure BLOB,
  fingerprint BLOB,
  reversed_spins BLOB,
  predicted_ev_per_atom REAL,
  uncertainty_ev_per_atom REAL,
  plan INTEGER NOT NULL,
  band_gap_ev REAL);
CREATE TABLE files (id INTEGER NOT NULL, name TEXT NOT NULL, content BLOB NOT NULL, PRIMARY KEY (id, name));
CREATE TABLE evaluations (
  job TEXT NOT NULL,
  stage INTEGER NOT NULL,
  structure BLOB NOT NULL,
  energy_ev REAL,
  derivatives BLOB NOT NULL,
  is_rough INTEGER NOT NULL,
  is_magnetic INTEGER NOT NULL,
  breakdown TEXT NOT NULL);
CREATE INDEX jobs ON evaluations (job);
CREATE INDEX ranking ON structures (stage, enthalpy_ev_per_atom) WHERE is_ranked;
CREATE INDEX generations ON structures (generation);
CREATE INDEX duplicates ON structures (duplicate_of) WHERE duplicate_of > 0;
)";

class SqliteStore final : public Store {
 public:
  SqliteStore(const Path& file, bool may_create) : database_(file, may_create) {
    if (may_create && one_integer("SELECT count(*) FROM sqlite_master") == 0) {
      const sqlite::Transaction transaction(database_);
      database_.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; {}", application_id,
                                    format_version, schema));
      transaction.commit();
    }
    if (one_integer("PRAGMA application_id") != application_id)
      fail("{} is not the store of a search, or not yet", file.string());
    if (const auto version = one_integer("PRAGMA user_version"); version != format_version) {
      fail("{} has format {}, and this Druse reads format {}; use the Druse that made it", file.string(), version,
           format_version);
    }
    if (!may_create) database_.execute("PRAGMA query_only = ON");
  }

  [[nodiscard]] Document settings() const override {
    sqlite::Statement query(database_, "SELECT settings FROM search");
    return query.step() ? Document::parse(query.text(0)) : Document();
  }

  void set_settings(const Document& settings) override {
    sqlite::Statement(database_, "INSERT OR REPLACE INTO search (rowid, settings) VALUES (1, ?)")
        .with(settings.dump(1))
        .step();
  }

  void append(std::span<const Record> records, std::span<const Demotion> demotions) override {
    const sqlite::Transaction transaction(database_);
    sqlite::Statement insert(
        database_,
        "INSERT INTO structures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    sqlite::Statement keep(database_, "INSERT INTO files VALUES (?, ?, ?)");
    for (const Record& r : records) {
      insert
          .with(r.id, r.stage, r.job, r.generation, r.origin, Document(r.parents).dump(), r.units, r.start_group,
                name_of(r.status), r.note, r.status == Status::failed ? std::nan("") : r.enthalpy, r.space_group,
                r.evaluations, int{r.is_ranked}, r.duplicate_of, r.falls_to, packed(r.structure), packed(r.fingerprint),
                r.reversed_spins, r.predicted.value_or(std::nan("")), r.uncertainty.value_or(std::nan("")), r.plan,
                r.band_gap.value_or(std::nan("")))
          .step();
      for (const auto& [name, content] : r.files) keep.with(r.id, name, content).step();
    }
    sqlite::Statement demote(database_,
                             "UPDATE structures SET is_ranked = 0, duplicate_of = ?, falls_to = ? WHERE id = ?");
    for (const Demotion& demotion : demotions)
      demote.with(demotion.duplicate_of, demotion.falls_to, demotion.id).step();
    transaction.commit();
  }

  void add_evaluations(std::span<const JobEvaluation> evaluations) override {
    const sqlite::Transaction transaction(database_);
    sqlite::Statement insert(database_, "INSERT INTO evaluations VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
    for (const auto& [job, stage, seen] : evaluations) {
      insert
          .with(job, stage, packed(seen.structure), seen.energy, packed_derivatives(seen), int{seen.is_rough},
                int{seen.is_magnetic}, seen.breakdown)
          .step();
    }
    transaction.commit();
  }

  [[nodiscard]] std::vector<Observation> evaluations_of(const std::string& job) const override {
    sqlite::Statement row(database_, "SELECT * FROM evaluations WHERE job = ? ORDER BY rowid");
    std::vector<Observation> found;
    for (row.with(job); row.step();) found.push_back(evaluation_at(row).seen);
    return found;
  }

  [[nodiscard]] std::vector<JobEvaluation> evaluations_after(std::int64_t count, int limit) const override {
    sqlite::Statement row(database_, "SELECT * FROM evaluations WHERE rowid > ? ORDER BY rowid LIMIT ?");
    std::vector<JobEvaluation> found;
    for (row.with(count, limit); row.step();) found.push_back(evaluation_at(row));
    return found;
  }

  [[nodiscard]] bool has_files() const override { return one_integer("SELECT 1 FROM files LIMIT 1") > 0; }

  [[nodiscard]] CompressedFiles files_of(RecordId id) const override {
    sqlite::Statement row(database_, "SELECT name, content FROM files WHERE id = ?");
    CompressedFiles files;
    for (row.with(id); row.step();) files[row.text(0)].assign(row.bytes(1).begin(), row.bytes(1).end());
    return files;
  }

  [[nodiscard]] bool has_results_of(int stage) const override {
    return one_integer("SELECT 1 FROM evaluations WHERE stage = ?1 UNION ALL SELECT 1 FROM structures WHERE stage = ?1",
                       stage) > 0;
  }

  void clear() override {
    const sqlite::Transaction transaction(database_);
    database_.execute("DELETE FROM search; DELETE FROM structures; DELETE FROM evaluations; DELETE FROM files");
    transaction.commit();
  }

  [[nodiscard]] RecordId last_id() const override { return one_integer("SELECT max(id) FROM structures"); }
  [[nodiscard]] int last_stage() const override {
    return static_cast<int>(one_integer("SELECT max(stage) FROM structures WHERE is_ranked"));
  }

  [[nodiscard]] std::optional<Record> find(RecordId id) const override {
    auto found = select("id = ?", id);
    return found.empty() ? std::nullopt : std::optional(std::move(found[0]));
  }

  [[nodiscard]] std::vector<Record> records_after(RecordId after, int limit) const override {
    return select("id > ? ORDER BY id LIMIT ?", after, limit);
  }

  [[nodiscard]] std::vector<Record> ranking(int stage, int limit) const override {
    return select("is_ranked AND stage = ? ORDER BY enthalpy_ev_per_atom, id LIMIT ?", stage, limit);
  }

  [[nodiscard]] std::vector<Record> generation(std::int64_t number) const override {
    return select("generation = ? ORDER BY id", number);
  }

  [[nodiscard]] std::optional<double> lowest_enthalpy_until(RecordId id) const override {
    sqlite::Statement query(database_,
                            "SELECT min(enthalpy_ev_per_atom) FROM structures WHERE id <= ? AND stage = 1 AND status "
                            "IN ('relaxed', 'sampled')");
    query.with(id).step();
    return query.is_null(0) ? std::nullopt : std::optional(query.real(0));
  }

  [[nodiscard]] std::int64_t times_found(RecordId id) const override {
    return one_integer(R"(WITH RECURSIVE same (id, job) AS (
        SELECT id, job FROM structures WHERE id = ?
        UNION SELECT s.id, s.job FROM structures s, same WHERE s.duplicate_of = same.id AND s.duplicate_of > 0)
      SELECT max(1, count(*)) FROM same WHERE job = '')",
                       id);
  }

 private:
  template <class... Values>
  [[nodiscard]] std::int64_t one_integer(const std::string& text, const Values&... values) const {
    sqlite::Statement query(database_, text);
    return query.with(values...).step() ? query.integer(0) : 0;
  }

  template <class... Values>
  [[nodiscard]] std::vector<Record> select(const std::string& condition, const Values&... values) const {
    sqlite::Statement query(database_, "SELECT * FROM structures WHERE " + condition);
    std::vector<Record> records;
    for (query.with(values...); query.step();) records.push_back(record_at(query));
    return records;
  }

  static JobEvaluation evaluation_at(const sqlite::Statement& row) {
    Observation seen{.structure = unpacked_structure(row.bytes(2)),
                     .energy = row.is_null(3) ? std::nan("") : row.real(3),
                     .is_rough = row.integer(5) != 0,
                     .is_magnetic = row.integer(6) != 0,
                     .breakdown = row.text(7)};
    unpack_derivatives(row.bytes(4), seen);
    return {row.text(0), static_cast<int>(row.integer(1)), std::move(seen)};
  }

  static Record record_at(const sqlite::Statement& row) {
    const auto small = [&](int column) { return static_cast<int>(row.integer(column)); };
    const auto optional = [&](int column) {
      return row.is_null(column) ? std::nullopt : std::optional(row.real(column));
    };
    const auto spins = row.bytes(18);
    return {.id = row.integer(0),
            .stage = small(1),
            .job = row.text(2),
            .plan = row.integer(21),
            .generation = row.integer(3),
            .origin = row.text(4),
            .parents = Document::parse(row.text(5)),
            .units = small(6),
            .start_group = small(7),
            .status = status_named(row.text(8)),
            .note = row.text(9),
            .enthalpy = row.real(10),
            .space_group = small(11),
            .evaluations = small(12),
            .structure = unpacked_structure(row.bytes(16)),
            .reversed_spins = {spins.begin(), spins.end()},
            .fingerprint = unpacked_fingerprint(row.bytes(17)),
            .predicted = optional(19),
            .uncertainty = optional(20),
            .band_gap = optional(22),
            .is_ranked = small(13) != 0,
            .duplicate_of = row.integer(14),
            .falls_to = row.integer(15)};
  }

  sqlite::Database database_;
};

}  // namespace

std::unique_ptr<Store> sqlite_store(const Path& file, bool may_create) {
  return std::make_unique<SqliteStore>(file, may_create);
}

}  // namespace druse
