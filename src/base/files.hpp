#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace druse {

using Path = std::filesystem::path;

inline constexpr std::size_t largest_file = std::size_t{1} << 30U;

/// What errno says.
std::string last_system_error();

/// A file as it is, or its last bytes. Empty if it cannot be read.
std::string read_bytes(const Path& path, std::size_t most = largest_file);

/// The text of a file of up to 1 GiB, with "\n" for line ends and without a byte order mark.
std::string read_text(const Path& path);

/// Output that replaces a file only once it is complete, so that a kill or a full disk leaves the old file whole.
class OutputFile {
 public:
  explicit OutputFile(Path path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view text);
  void commit();

 private:
  [[noreturn]] void fail_to_write() const;

  Path path_;
  Path temporary_;  ///< empty when writing straight to a device or pipe
  std::FILE* stream_ = nullptr;
};

void write_text(const Path& path, std::string_view text);
void make_folder(const Path& folder);

/// An exclusive lock on a file, which the system releases however the process ends.
class FileLock {
 public:
  explicit FileLock(const Path& path);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

  [[nodiscard]] bool acquired() const { return acquired_; }

 private:
  int descriptor_;
  bool acquired_ = false;
};

}  // namespace druse
