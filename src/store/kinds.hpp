#pragma once

#include "store/location.hpp"
#include "store/mongo.hpp"

// The two kinds of store, for location.cpp to choose between.
namespace druse {

std::unique_ptr<Store> sqlite_store(const Path& file, bool may_create);

/// For reading, unless it is given the folder of the search that writes.
std::unique_ptr<Store> mongo_store(const mongo::Address& address, const mongo::Patience& patience,
                                   const std::optional<Path>& writer);

/// That name, or else that with -2, -3, ...
std::string unused_name(const mongo::Address& address, const mongo::Patience& patience, const std::string& wanted);

}  // namespace druse
