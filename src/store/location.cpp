#include "store/location.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "store/kinds.hpp"

namespace druse {
namespace {

bool means_own_file(const std::string& address) { return address.empty() || lowercase(address) == "sqlite"; }

/// Empty if the folder has none.
std::string pointer_in(const Path& folder) {
  const Path file = folder / store_pointer_name;
  std::string address(std::filesystem::exists(file) ? trimmed(read_text(file)) : "");
  if (!address.empty() && !mongo::Address::is_one(address)) fail("{} should hold MongoDB's address", file.string());
  return address;
}

/// The name that it has in MongoDB, or else its folder's.
std::string name_of_run(const Path& run) {
  const Path folder = folder_of_run(run);
  const std::string address = folder.empty() ? run.string() : pointer_in(folder);
  return address.empty() ? std::filesystem::canonical(folder).filename().string() : mongo::Address(address).search;
}

}  // namespace

void check_store_address(const std::string& address) {
  if (means_own_file(address)) return;
  if (!mongo::Address::is_one(address)) fail("store must be sqlite, or an address such as mongodb://host/database");
  std::ignore = mongo::Address(address);
}

std::unique_ptr<Store> create_store(const Path& folder, const std::string& address, const StorePatience& patience) {
  check_store_address(address);
  const std::string pointer = pointer_in(folder);
  if (means_own_file(address) && pointer.empty()) return sqlite_store(folder / store_file_name, true);
  if (lowercase(address) == "sqlite")
    fail("{} has its store in MongoDB; `druse export --store FOLDER` copies it from there", folder.string());
  if (std::filesystem::exists(folder / store_file_name)) {
    fail(
        "{} has a store of its own. To go on in MongoDB, copy it with `druse export --store`, move {} away, and give "
        "the address that it prints",
        folder.string(), store_file_name);
  }
  mongo::Address place(address.empty() ? pointer : address);
  if (place.search.empty())
    place.search = pointer.empty() ? unused_name(place, patience, name_of_run(folder)) : name_of_run(folder);
  auto store = mongo_store(place, patience, folder);
  if (!pointer.empty() && pointer != place.shown() && store->settings().is_null() &&
      std::filesystem::exists(folder / "generations.txt")) {
    fail("{} has its store in {}, and not in {}; use --out for a new folder", folder.string(), pointer, place.shown());
  }
  return store;
}

void note_store_in(const Path& folder, const Store& store) {
  if (!store.address().empty()) write_text(folder / store_pointer_name, store.address() + "\n");
}

std::unique_ptr<const Store> open_store(const Path& run) {
  const std::string address = mongo::Address::is_one(run.string()) ? run.string() : pointer_in(run);
  if (!address.empty()) return mongo_store(mongo::Address(address), {}, std::nullopt);
  const Path file = std::filesystem::is_directory(run) ? run / store_file_name : run;
  if (!std::filesystem::exists(file)) fail("{} does not exist; give the folder of a search", file.string());
  return sqlite_store(file, false);
}

Path folder_of_run(const Path& run) {
  if (mongo::Address::is_one(run.string())) return {};
  if (std::filesystem::is_directory(run)) return run;
  return run.has_parent_path() ? run.parent_path() : ".";
}

std::string copy_run(const Path& run, const std::string& destination) {
  const auto source = open_store(run);
  if (source->settings().is_null()) fail("{} holds no search yet", run.string());
  std::string shown = destination;
  std::optional<FileLock> lock;
  std::unique_ptr<Store> copy;
  if (mongo::Address::is_one(destination)) {
    mongo::Address place(destination);
    if (place.search.empty()) place.search = name_of_run(run);
    shown = place.shown();
    copy = mongo_store(place, {}, "an export");
  } else {
    if (holds(destination, "://")) fail("--store must be a folder, or an address such as mongodb://host/database");
    make_folder(destination);
    if (!lock.emplace(Path(destination) / lock_file_name).acquired()) fail("a search is running in {}", destination);
    copy = create_store(destination, "sqlite");
  }
  const Document there = copy->settings();
  if (!there.is_null() && !there.contains(unfinished_copy_key))
    fail("{} holds a search already; choose another", shown);
  source->copy_to(*copy);
  return shown;
}

}  // namespace druse
