#include "store/mongo.hpp"

#include <dlfcn.h>
#include <mongoc/mongoc.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <thread>

#include "base/child.hpp"
#include "base/clock.hpp"
#include "base/text.hpp"
#include "store/store.hpp"

namespace druse::mongo {
namespace {

constexpr const char* password_variable = "DRUSE_MONGO_PASSWORD";

using Bson = _bson_t;  // bson_t without its attributes, which templates drop

/// The driver is loaded on first use. Linking it, with its TLS and Unicode libraries, would add 8 ms to the start of
/// every command, and nodes would need them all.
void* driver_function(const char* name) {
  static void* const library = dlopen("libmongoc-1.0.so.0", RTLD_NOW);
  void* function = library == nullptr ? nullptr : dlsym(library, name);
  if (function == nullptr) fail("MongoDB's C driver, libmongoc 1.x, cannot be loaded; install libmongoc-dev");
  return function;
}

#define DRIVER(name) reinterpret_cast<decltype(&(name))>(driver_function(#name))

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

Owned<Bson> bson_of(const Document& document) {
  const auto bytes = Document::to_bson(document);
  return {DRIVER(bson_new_from_data)(bytes.data(), bytes.size()), DRIVER(bson_destroy)};
}

Owned<Bson> bson_in(const std::string& json) {
  return {DRIVER(bson_new_from_json)(reinterpret_cast<const std::uint8_t*>(json.data()), std::ssize(json), nullptr),
          DRIVER(bson_destroy)};
}

/// The server's codes are those that its drivers' specification calls retryable, those of a query that was cut off,
/// and a duplicate key, which a write that seemed lost leaves.
bool is_passing(const bson_error_t& error, bool has_answered) {
  constexpr std::array<std::uint32_t, 17> codes = {6,   7,    43,    64,    89,    91,    134,   175,  189,
                                                   262, 9001, 10107, 11000, 11600, 11602, 13435, 13436};
  if (error.domain == MONGOC_ERROR_SERVER || error.domain == MONGOC_ERROR_WRITE_CONCERN)
    return std::ranges::count(codes, error.code) > 0;
  return error.domain == MONGOC_ERROR_STREAM || error.domain == MONGOC_ERROR_SERVER_SELECTION ||
         (has_answered && error.domain == MONGOC_ERROR_CLIENT && error.code == MONGOC_ERROR_CLIENT_AUTHENTICATE);
}

void start_driver() {
  [[maybe_unused]] static const bool has_started = [] {
    DRIVER(mongoc_log_set_handler)(nullptr, nullptr);  // it would quote the address
    DRIVER(mongoc_init)();
    return true;
  }();
}

/// A folder names its store without the secrets. A search that was given them needs them again, to read its own report.
std::string with_known_secrets(const Address& address) {
  static std::mutex mutex;
  static std::map<std::string, std::string> given;
  const std::scoped_lock lock(mutex);
  std::string& known = given[std::string(before(address.shown(), "#"))];
  if (known.empty() || address.uri != before(address.shown(), "#")) known = address.uri;
  return known;
}

}  // namespace

bool Address::is_one(std::string_view text) {
  return lowercase(text).starts_with("mongodb:") || lowercase(text).starts_with("mongodb+srv:");
}

Address::Address(std::string_view text) : uri(before(trimmed(text), "#")) {
  if (uri.size() < trimmed(text).size()) search = trimmed(text).substr(uri.size() + 1);
  const std::string_view rest = std::string_view(uri).substr(std::min(uri.find("://"), uri.size() - 3) + 3);
  if (std::ranges::count(text, '@') != (holds(before(rest, "/?"), "@") ? 1 : 0)) {
    fail("the MongoDB address is ambiguous; in a password, write @ / ? # as %40 %2F %3F %23, or give it in {}",
         password_variable);
  }
}

std::string Address::shown() const {
  const std::string text = replaced(without_passwords(uri), ":***@", "@");
  std::string kept(before(text, "?"));
  for (const auto option : split(std::string_view(text).substr(kept.size()), "?&")) {
    if (!option.ends_with("***")) kept.append(holds(kept, "?") ? "&" : "?").append(option);
  }
  return search.empty() ? kept : kept + "#" + search;
}

Database::Database(const Address& address, Patience patience)
    : shown_(address.shown()), patience_(std::move(patience)), client_(nullptr, DRIVER(mongoc_client_destroy)) {
  start_driver();
  const Owned<mongoc_uri_t> uri(DRIVER(mongoc_uri_new)(with_known_secrets(address).c_str()),
                                DRIVER(mongoc_uri_destroy));
  if (!uri) {
    fail(
        "the MongoDB address is not valid; it goes as mongodb://user:password@host:27017/database, with %25 for a % "
        "and %3A for a : in the password");
  }
  const auto password = environment_variable(password_variable);
  if (password && DRIVER(mongoc_uri_get_username)(uri.get()) != nullptr &&
      DRIVER(mongoc_uri_get_password)(uri.get()) == nullptr)
    DRIVER(mongoc_uri_set_password)(uri.get(), password->c_str());
  // The driver would crash on a missing password. These mechanisms need none.
  const char* mechanism = DRIVER(mongoc_uri_get_auth_mechanism)(uri.get());
  if (DRIVER(mongoc_uri_get_username)(uri.get()) != nullptr && DRIVER(mongoc_uri_get_password)(uri.get()) == nullptr &&
      (mechanism == nullptr || !holds("gssapi mongodb-x509 mongodb-aws", lowercase(mechanism))))
    fail("{} needs its user's password; give it in {}", shown_, password_variable);
  if (const char* secret = DRIVER(mongoc_uri_get_password)(uri.get())) withhold_from_children(secret);
  if (!DRIVER(mongoc_uri_has_option)(uri.get(), MONGOC_URI_SOCKETTIMEOUTMS))
    DRIVER(mongoc_uri_set_option_as_int32)(uri.get(), MONGOC_URI_SOCKETTIMEOUTMS, 60'000);
  const char* database = DRIVER(mongoc_uri_get_database)(uri.get());
  name_ = database != nullptr && *database != '\0' ? database : "druse";
  client_.reset(DRIVER(mongoc_client_new_from_uri)(uri.get()));
  if (!client_) fail("{}: the driver cannot use this address; check its options and the host's name", shown_);
  DRIVER(mongoc_client_set_error_api)(client_.get(), MONGOC_ERROR_API_VERSION_2);
  // What is acknowledged must outlive a crash of the server, or of its primary.
  const Owned<mongoc_write_concern_t> concern(DRIVER(mongoc_write_concern_new)(), DRIVER(mongoc_write_concern_destroy));
  DRIVER(mongoc_write_concern_set_wmajority)(concern.get(), 30'000);
  DRIVER(mongoc_write_concern_set_journal)(concern.get(), true);
  DRIVER(mongoc_client_set_write_concern)(client_.get(), concern.get());
}

template <class Attempt>
void Database::persevere(const Attempt& attempt) const {
  const Stopwatch clock;
  for (bson_error_t error{}; !attempt(error);) {
    const std::string message = fmt::format("{}: {}", shown_, without_passwords(error.message));
    const bool is_refused = error.code == 13 || error.code == MONGOC_ERROR_CLIENT_AUTHENTICATE;
    if (!is_passing(error, has_answered_)) {
      throw StoreError(
          message +
          (is_refused ? fmt::format(". Give a user in the address, and the password there or in {}", password_variable)
                      : ""));
    }
    if (!patience_ || !patience_(clock.seconds(), message))
      throw StoreError(message + ". What was stored is safe; run the same command again when the server answers");
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
  }
  has_answered_ = true;
}

namespace {

Owned<mongoc_collection_t> collection_of(mongoc_client_t* client, const std::string& database, const char* name) {
  return {DRIVER(mongoc_client_get_collection)(client, database.c_str(), name), DRIVER(mongoc_collection_destroy)};
}

}  // namespace

std::vector<Document> Database::find(const char* collection, const Document& filter, const std::string& options) const {
  const auto handle = collection_of(client_.get(), name_, collection);
  std::vector<Document> found;
  persevere([&](bson_error_t& error) {
    found.clear();
    const auto all = bson_in(fmt::format(R"({{"projection": {{"_id": 0}}, {}}})", options));
    const Owned<mongoc_cursor_t> cursor(
        DRIVER(mongoc_collection_find_with_opts)(handle.get(), bson_of(filter).get(), all.get(), nullptr),
        DRIVER(mongoc_cursor_destroy));
    for (const bson_t* next = nullptr; DRIVER(mongoc_cursor_next)(cursor.get(), &next);)
      found.push_back(Document::from_bson(DRIVER(bson_get_data)(next), DRIVER(bson_get_data)(next) + next->len));
    return !DRIVER(mongoc_cursor_error)(cursor.get(), &error);
  });
  return found;
}

void Database::insert(const char* collection, std::span<const Document> documents, const Document& filter) const {
  if (documents.empty()) return;
  const auto handle = collection_of(client_.get(), name_, collection);
  std::vector<Owned<Bson>> owners;
  std::vector<const Bson*> pointers;
  pointers.reserve(documents.size());
  for (const Document& document : documents) pointers.push_back(owners.emplace_back(bson_of(document)).get());
  bool is_repeat = false;
  persevere([&](bson_error_t& error) {
    return (!std::exchange(is_repeat, true) ||
            DRIVER(mongoc_collection_delete_many)(handle.get(), bson_of(filter).get(), nullptr, nullptr, &error)) &&
           DRIVER(mongoc_collection_insert_many)(handle.get(), pointers.data(), pointers.size(), nullptr, nullptr,
                                                 &error);
  });
}

std::int64_t Database::update(const char* collection, std::span<const Update> updates, bool may_insert) const {
  const auto handle = collection_of(client_.get(), name_, collection);
  std::int64_t matched = 0;
  if (updates.empty()) return matched;
  persevere([&](bson_error_t& error) {
    const Owned<mongoc_bulk_operation_t> bulk(
        DRIVER(mongoc_collection_create_bulk_operation_with_opts)(handle.get(), nullptr),
        DRIVER(mongoc_bulk_operation_destroy));
    for (const auto& [filter, change] : updates)
      DRIVER(mongoc_bulk_operation_update_one)(bulk.get(), bson_of(filter).get(), bson_of(change).get(), may_insert);
    bson_t reply;
    const bool is_done = DRIVER(mongoc_bulk_operation_execute)(bulk.get(), &reply, &error) != 0;
    bson_iter_t count;
    matched = DRIVER(bson_iter_init_find)(&count, &reply, "nMatched") ? DRIVER(bson_iter_as_int64)(&count) : 0;
    DRIVER(bson_destroy)(&reply);
    return is_done;
  });
  return matched;
}

void Database::remove(const char* collection, const Document& filter) const {
  const auto handle = collection_of(client_.get(), name_, collection);
  persevere([&](bson_error_t& error) {
    return DRIVER(mongoc_collection_delete_many)(handle.get(), bson_of(filter).get(), nullptr, nullptr, &error);
  });
}

void Database::run(const std::string& command) const {
  persevere([&](bson_error_t& error) {
    return DRIVER(mongoc_client_write_command_with_opts)(client_.get(), name_.c_str(), bson_in(command).get(), nullptr,
                                                         nullptr, &error);
  });
}

}  // namespace druse::mongo
