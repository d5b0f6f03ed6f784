#include "api/dynamics_files.hpp"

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

DynamicsFiles::DynamicsFiles(Path folder, Document identity)
    : folder_(std::move(folder)), identity_(std::move(identity)), lock_(lock_in(folder_)) {
  if (!lock_.acquired()) fail("another run is going on in {}; use --out for a new folder", folder_.string());
  const Path file = folder_ / checkpoint_name;
  Document checkpoint;
  if (std::filesystem::exists(file)) {
    checkpoint = Document::from_cbor(read_bytes(file), true, false);
    if (!checkpoint.is_object()) fail("{} is damaged; use --out for a new folder", file.string());
    if (const int format = checkpoint.value("format", 0); format != checkpoint_format)
      fail("{} has format {}, and this Druse reads format {}", file.string(), format, checkpoint_format);
    for (const auto& [key, value] : identity_.items()) {
      if (checkpoint.at("identity").value(key, Document()) != value)
        fail("{} holds a run with another {}; use --out for a new folder", folder_.string(), key);
    }
    saved_ = std::move(checkpoint.at("state"));
  }
  if (checkpoint.is_null() && std::filesystem::exists(folder_ / last_name))
    fail("{} is not from this run, and would be replaced; use --out for a new folder", (folder_ / last_name).string());
  open(trajectory, trajectory_name, checkpoint);
  open(energies, energies_name, checkpoint);
  if (checkpoint.is_null()) save({});  // from now on, the files are known to be this run's
}

void DynamicsFiles::open(std::ofstream& stream, const char* name, const Document& checkpoint) {
  const Path file = folder_ / name;
  const std::uintmax_t size = std::filesystem::exists(file) ? std::filesystem::file_size(file) : 0;
  if (checkpoint.is_null() && size > 0)
    fail("{} is not from this run, and would be replaced; use --out for a new folder", file.string());
  // One that the user has removed starts anew.
  if (size > 0)
    std::filesystem::resize_file(file, std::min(size, checkpoint.at("sizes").at(name).get<std::uintmax_t>()));
  stream.open(file, std::ios::app);
}

void DynamicsFiles::save(Document state) {
  Document checkpoint = {{"format", checkpoint_format}, {"identity", identity_}, {"state", std::move(state)}};
  for (const auto& [stream, name] : {std::pair(&trajectory, trajectory_name), {&energies, energies_name}}) {
    if (!stream->flush()) fail("cannot write {}; is the disk full?", (folder_ / name).string());
    checkpoint["sizes"][name] = std::filesystem::file_size(folder_ / name);
  }
  std::string bytes;
  Document::to_cbor(checkpoint, bytes);
  write_text(folder_ / checkpoint_name, bytes);
}

}  // namespace druse
