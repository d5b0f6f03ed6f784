#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"

struct sqlite3;
struct sqlite3_stmt;

// Owners of SQLite's handles, which turn its failures into Errors that name the file.
namespace druse::sqlite {

class Database {
 public:
  Database(const Path& file, bool may_create);

  void execute(const std::string& statements) const;
  [[nodiscard]] sqlite3* handle() const { return handle_.get(); }
  [[noreturn]] void fail_with_last_error() const;

 private:
  Path file_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

class Statement {
 public:
  Statement(const Database& database, const std::string& text);

  /// Starts anew with these parameters.
  template <class... Values>
  Statement& with(const Values&... values) {
    restart();
    int index = 0;  // NOLINT(misc-const-correctness): unless there are no values
    (bind(++index, values), ...);
    return *this;
  }

  /// False when there are no more rows.
  bool step();

  [[nodiscard]] bool is_null(int column) const;
  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] double real(int column) const;
  [[nodiscard]] std::string text(int column) const;
  [[nodiscard]] std::span<const std::uint8_t> bytes(int column) const;

 private:
  void restart();
  void check(int code) const;
  void bind(int index, int value) { bind(index, std::int64_t{value}); }
  void bind(int index, std::int64_t value);
  void bind(int index, double value);  ///< NaN becomes NULL
  void bind(int index, std::string_view value);
  void bind(int index, const std::vector<std::uint8_t>& value);

  const Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

/// Rolls back unless committed.
class Transaction {
 public:
  explicit Transaction(const Database& database) : database_(database) { database.execute("BEGIN IMMEDIATE"); }
  ~Transaction();
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  void commit() const { database_.execute("COMMIT"); }

 private:
  const Database& database_;
};

}  // namespace druse::sqlite
