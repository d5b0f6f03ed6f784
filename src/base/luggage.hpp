#pragma once

#include <functional>
#include <map>
#include <string>

#include "base/document.hpp"

namespace druse {

/// Contents by name.
using NamedFiles = std::map<std::string, std::string>;

/// What loading an engine took from this machine's files, so that another machine can load it without them.
class Luggage {
 public:
  Luggage() = default;

  /// From what pack() made.
  Luggage(const Document& list, const Document& contents);

  /// Reads them the first time that this key is asked for, unless they came from elsewhere.
  const NamedFiles& fetch(const std::string& key, const std::function<NamedFiles()>& read);

  /// Returns the list of its files. Each is added to `contents` once, compressed, under its hash.
  Document pack(Document& contents) const;

 private:
  std::map<std::string, NamedFiles> files_;
};

}  // namespace druse
