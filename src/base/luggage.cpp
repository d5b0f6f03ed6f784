#include "base/luggage.hpp"

#include "base/compression.hpp"
#include "base/text.hpp"

namespace druse {

Luggage::Luggage(const Document& list, const Document& contents) {
  for (const auto& [key, hashes] : list.items()) {
    NamedFiles& files = files_[key];
    for (const auto& [name, hash] : hashes.items())
      files[name] = decompressed(contents.at(hash.get<std::string>()).get_binary());
  }
}

const NamedFiles& Luggage::fetch(const std::string& key, const std::function<NamedFiles()>& read) {
  const auto found = files_.find(key);
  return found != files_.end() ? found->second : files_.emplace(key, read()).first->second;
}

Document Luggage::pack(Document& contents) const {
  Document list = Document::object();
  for (const auto& [key, files] : files_) {
    list[key] = Document::object();
    for (const auto& [name, content] : files) {
      const std::string hash = content_hash(content);
      list[key][name] = hash;
      if (!contents.contains(hash)) contents[hash] = Document::binary(compressed(content));
    }
  }
  return list;
}

}  // namespace druse
