#include "store/sqlite.hpp"

#include <sqlite3.h>

#include "store/store.hpp"

namespace druse::sqlite {

Database::Database(const Path& file, bool may_create) : file_(file), handle_(nullptr, sqlite3_close) {
  // Readers open for writing too, where they may: after a kill, the first to come rolls the journal back.
  // The path is made absolute so that one starting with "file:" is not taken for a URI.
  sqlite3* opened = nullptr;
  const int code = sqlite3_open_v2(std::filesystem::absolute(file).c_str(), &opened,
                                   SQLITE_OPEN_READWRITE | (may_create ? SQLITE_OPEN_CREATE : 0), nullptr);
  handle_.reset(opened);
  if (code != SQLITE_OK) fail_with_last_error();
  sqlite3_busy_timeout(opened, 120'000);
}

void Database::execute(const std::string& statements) const {
  if (sqlite3_exec(handle(), statements.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail_with_last_error();
}

void Database::fail_with_last_error() const {
  const int code = sqlite3_errcode(handle());
  const bool may_be_full = code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_CANTOPEN;
  throw StoreError(fmt::format(
      "{}: {}{}", file_.string(), sqlite3_errmsg(handle()),
      may_be_full ? ". What was stored is safe: make room on the disk, and run the same command again" : ""));
}

Statement::Statement(const Database& database, const std::string& text)
    : database_(database), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  check(sqlite3_prepare_v2(database.handle(), text.c_str(), -1, &prepared, nullptr));
  handle_.reset(prepared);
}

bool Statement::step() {
  const int code = sqlite3_step(handle_.get());
  if (code != SQLITE_ROW && code != SQLITE_DONE) database_.fail_with_last_error();
  return code == SQLITE_ROW;
}

bool Statement::is_null(int column) const { return sqlite3_column_type(handle_.get(), column) == SQLITE_NULL; }
std::int64_t Statement::integer(int column) const { return sqlite3_column_int64(handle_.get(), column); }
double Statement::real(int column) const { return sqlite3_column_double(handle_.get(), column); }

std::string Statement::text(int column) const {
  const auto content = bytes(column);
  return {content.begin(), content.end()};
}

std::span<const std::uint8_t> Statement::bytes(int column) const {
  const auto* first = static_cast<const std::uint8_t*>(sqlite3_column_blob(handle_.get(), column));
  return {first, static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

void Statement::restart() { sqlite3_reset(handle_.get()); }

void Statement::check(int code) const {
  if (code != SQLITE_OK) database_.fail_with_last_error();
}

void Statement::bind(int index, std::int64_t value) { check(sqlite3_bind_int64(handle_.get(), index, value)); }
void Statement::bind(int index, double value) { check(sqlite3_bind_double(handle_.get(), index, value)); }

// NOLINTBEGIN(performance-no-int-to-ptr): SQLITE_TRANSIENT
void Statement::bind(int index, std::string_view value) {
  check(sqlite3_bind_text64(handle_.get(), index, value.data(), value.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bind(int index, const std::vector<std::uint8_t>& value) {
  check(sqlite3_bind_blob64(handle_.get(), index, value.data(), value.size(), SQLITE_TRANSIENT));
}
// NOLINTEND(performance-no-int-to-ptr)

Transaction::~Transaction() {
  if (sqlite3_get_autocommit(database_.handle()) == 0)
    sqlite3_exec(database_.handle(), "ROLLBACK", nullptr, nullptr, nullptr);
}

}  // namespace druse::sqlite
