#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/document.hpp"

struct _mongoc_client_t;  // NOLINT(bugprone-reserved-identifier)

// MongoDB's C driver in terms of documents. No message of it holds a password.
namespace druse::mongo {

/// mongodb://user:password@host/database?options#search
class Address {
 public:
  static bool is_one(std::string_view text);
  explicit Address(std::string_view text);

  /// Without secrets, and so fit to be shown and kept.
  [[nodiscard]] std::string shown() const;

  std::string uri;
  std::string search;  ///< may be empty
};

/// Is told how long the server has been away, in seconds, and why. Returns whether to go on trying.
using Patience = std::function<bool(double seconds, const std::string& message)>;

/// While the server is away, each call is tried again for as long as the patience lasts. So each must bear repeating.
class Database {
 public:
  Database(const Address& address, Patience patience);

  /// The options are JSON text, because the order of keys matters in a sort.
  [[nodiscard]] std::vector<Document> find(const char* collection, const Document& filter,
                                           const std::string& options) const;

  /// Replaces the documents that the filter matches by these, which it must match too.
  void insert(const char* collection, std::span<const Document> documents, const Document& filter) const;

  struct Update {
    Document filter, change;
  };

  /// One document for each. Returns how many matched.
  std::int64_t update(const char* collection, std::span<const Update> updates, bool may_insert = false) const;

  /// From now on, each call is tried once.
  void lose_patience() { patience_ = {}; }

  void remove(const char* collection, const Document& filter) const;
  void run(const std::string& command) const;

 private:
  template <class Attempt>
  void persevere(const Attempt& attempt) const;

  std::string shown_, name_;
  Patience patience_;
  std::unique_ptr<_mongoc_client_t, void (*)(_mongoc_client_t*)> client_;
  mutable bool has_answered_ = false;
};

}  // namespace druse::mongo
