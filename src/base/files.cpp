#include "base/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "base/error.hpp"

namespace druse {
namespace {

void unify_line_ends(std::string& text) {
  if (text.find('\r') == std::string::npos) return;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

}  // namespace

std::string last_system_error() { return std::generic_category().message(errno); }

std::string read_bytes(const Path& path, std::size_t most) {
  std::error_code no_size;
  const std::size_t size = std::filesystem::file_size(path, no_size);
  std::string bytes(no_size ? 0 : std::min(size, most), '\0');
  std::ifstream stream(path, std::ios::binary);
  stream.seekg(static_cast<std::streamoff>(size - bytes.size()));
  bytes.resize(stream.read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

std::string read_text(const Path& path) {
  std::error_code no_size;
  if (std::filesystem::is_directory(path, no_size)) fail("{} is a folder, where a file is expected", path.string());
  std::ifstream stream(path, std::ios::binary);
  if (!stream) fail("cannot read {}: {}", path.string(), last_system_error());
  const auto size = std::filesystem::file_size(path, no_size);

  std::string text;
  std::array<char, 1U << 16U> chunk{};
  while (stream.read(chunk.data(), chunk.size()).gcount() > 0) {
    const std::string_view piece(chunk.data(), stream.gcount());
    if (piece.find('\0') != std::string_view::npos) {
      fail("{} is not plain text; unpack it, or save it as UTF-8", path.string());
    }
    if (text.size() > largest_file || (!no_size && size > largest_file))
      fail("{} is over the limit of 1 GiB", path.string());
    text += piece;
  }
  if (stream.bad()) fail("cannot read {}: {}", path.string(), last_system_error());
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  unify_line_ends(text);
  return text;
}

OutputFile::OutputFile(Path path) : path_(std::move(path)) {
  std::error_code missing;
  if (std::filesystem::is_regular_file(path_, missing)) path_ = std::filesystem::canonical(path_);
  if (!std::filesystem::is_other(path_, missing)) temporary_ = fmt::format("{}.{}.part", path_.string(), getpid());
  if (std::filesystem::is_directory(path_, missing)) fail("cannot write {}: it is a folder", path_.string());
  stream_ = std::fopen((temporary_.empty() ? path_ : temporary_).c_str(), "we");
  if (stream_ == nullptr) fail_to_write();
}

OutputFile::~OutputFile() {
  if (stream_ != nullptr) std::fclose(stream_);
  std::error_code already_gone;
  std::filesystem::remove(temporary_, already_gone);
}

void OutputFile::write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream_) != text.size()) fail_to_write();
}

void OutputFile::commit() {
  if (std::fclose(std::exchange(stream_, nullptr)) != 0) fail_to_write();
  if (!temporary_.empty() && std::rename(temporary_.c_str(), path_.c_str()) != 0) fail_to_write();
}

void OutputFile::fail_to_write() const { fail("cannot write {}: {}", path_.string(), last_system_error()); }

void write_text(const Path& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

void make_folder(const Path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) fail("cannot make the folder {}: {}", folder.string(), error.message());
}

FileLock::FileLock(const Path& path) : descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail("cannot write {}: {}", path.string(), last_system_error());
  acquired_ = flock(descriptor_, LOCK_EX | LOCK_NB) == 0;
  if (!acquired_ && errno != EWOULDBLOCK) {
    const std::string cause = last_system_error();
    close(descriptor_);
    fail("cannot lock {}: {}; use a folder on a file system that has locks", path.string(), cause);
  }
}

FileLock::~FileLock() { close(descriptor_); }

}  // namespace druse
