#pragma once

#include "base/child.hpp"

namespace druse {

/// Runs a shell script when it is destroyed, or when this process ends in any other way, SIGKILL included.
class Janitor {
 public:
  /// The arguments are the script's $1, $2, ...
  Janitor(std::string_view script, const Arguments& arguments);
  ~Janitor();
  Janitor(const Janitor&) = delete;
  Janitor& operator=(const Janitor&) = delete;

 private:
  Child shell_;
};

/// A private folder that goes away with all that it holds. One that outlives even its janitor is removed when the next
/// is made in that place. If DRUSE_SCRATCH_LEDGER names a folder, that has a link to it, for whoever ends this process.
class ScratchFolder {
 public:
  explicit ScratchFolder(const Path& parent, std::string_view prefix = "");
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
  Descriptor lock_;
  Janitor janitor_;
};

}  // namespace druse
