#pragma once

#include "store/store.hpp"

// Where a run's store is: in its folder, or on a MongoDB server that a file in its folder names.
namespace druse {

inline constexpr const char* store_file_name = "search.db";
inline constexpr const char* store_pointer_name = "store.txt";
inline constexpr const char* lock_file_name = "search.lock";

/// Is told how long a server has been away, in seconds, and why. Returns whether to go on waiting.
using StorePatience = std::function<bool(double seconds, const std::string& message)>;

/// Opens the store of a run's folder for writing, and makes it if there is none. The address is empty, or MongoDB's;
/// there a new folder starts a new search, unless the address ends in the #name of one.
std::unique_ptr<Store> create_store(const Path& folder, const std::string& address = "",
                                    const StorePatience& patience = {});

/// From now on, the folder stands for this store.
void note_store_in(const Path& folder, const Store& store);

/// For reading. The run is a folder, an SQLite file, or an address that ends in #name.
std::unique_ptr<const Store> open_store(const Path& run);

/// Throws unless create_store() could take it.
void check_store_address(const std::string& address);

/// Empty for an address.
Path folder_of_run(const Path& run);

/// Copies a whole run to a new folder or to MongoDB. Returns where it is now, without a password.
std::string copy_run(const Path& run, const std::string& destination);

struct StoredSearch {
  std::string name, formula;
  double pressure_gpa;
  RecordId structures;
};

/// If this is MongoDB's address without a #name.
std::optional<std::vector<StoredSearch>> searches_at(const std::string& address);

}  // namespace druse
