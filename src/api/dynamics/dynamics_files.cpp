#include "api/dynamics/dynamics_files.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace druse {
namespace {

constexpr const char* checkpoint_name = "checkpoint.cbor";
constexpr int checkpoint_format = 1;

Path lock_in(const Path& folder) {
  make_folder(folder);
  return folder / "md.lock";
}

}  // namespace

DynamicsFiles::DynamicsFiles(Path folder, Document identity, const std::vector<std::string>& names)
    : folder_(std::move(folder)), identity_(std::move(identity)), lock_(lock_in(folder_)) {
  if (!lock_.acquired()) fail("another run is going on in {}; use --out for a new folder", folder_.string());
  const Path file = folder_ / checkpoint_name;
  Document checkpoint;
  if (std::filesystem::exists(file)) {
    checkpoint = Document::from_cbor(read_bytes(file), true, false);
    if (!checkpoint.is_object()) fail("{} is damaged; use --out for a new folder", file.string());
    if (const int format = checkpoint.value("format", 0); format != checkpoint_format)
      fail("{} has format {}, and this Druse reads format {}", file.string(), format, checkpoint_format);
  }
  if (checkpoint.contains("identity")) {
    for (const auto& [key, value] : identity_.items()) {
      if (checkpoint.at("identity").value(key, Document()) != value)
        fail("{} holds a run with another {}; use --out for a new folder", folder_.string(), key);
    }
    saved_ = std::move(checkpoint.at("state"));
    sizes_ = checkpoint.at("sizes");
  }
  std::vector<std::string> all = names;
  all.emplace_back(energies_name);
  for (const std::string& name : all) {
    const Path own = folder_ / name;
    if (!std::filesystem::exists(own)) continue;
    if (checkpoint.is_null())
      fail("{} is not from this run, and would be replaced; use --out for a new folder", own.string());
    // The last structure is written whole. A file that the user has removed starts anew.
    if (!name.starts_with("last."))
      std::filesystem::resize_file(own,
                                   std::min(std::filesystem::file_size(own), sizes_.value(name, std::uintmax_t{0})));
  }
  if (!checkpoint.contains("identity")) save({});  // from now on, the files are known to be this run's
}

void DynamicsFiles::append(const std::string& name, std::string_view bytes) {
  std::ofstream& stream = streams_.try_emplace(name, folder_ / name, std::ios::app | std::ios::binary).first->second;
  if (!(stream << bytes)) fail("cannot write {}; is the disk full?", (folder_ / name).string());
}

bool DynamicsFiles::is_empty(const std::string& name) const {
  return !streams_.contains(name) && read_bytes(folder_ / name, 1).empty();
}

void DynamicsFiles::flush() {
  for (auto& [name, stream] : streams_) {
    if (!stream.flush()) fail("cannot write {}; is the disk full?", (folder_ / name).string());
    sizes_[name] = std::filesystem::file_size(folder_ / name);
  }
}

void DynamicsFiles::save(Document state) {
  flush();
  write_checkpoint(
      {{"format", checkpoint_format}, {"identity", identity_}, {"sizes", sizes_}, {"state", std::move(state)}});
}

void DynamicsFiles::abandon() {
  const auto is_end = [](const auto& entry) { return entry.path().stem() == "last"; };
  if (std::ranges::none_of(std::filesystem::directory_iterator(folder_), is_end))
    write_checkpoint({{"format", checkpoint_format}});
}

void DynamicsFiles::write_checkpoint(const Document& checkpoint) const {
  std::string bytes;
  Document::to_cbor(checkpoint, bytes);
  write_text(folder_ / checkpoint_name, bytes);
}

}  // namespace druse
