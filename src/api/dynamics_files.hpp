#pragma once

#include <fstream>

#include "base/document.hpp"
#include "base/files.hpp"

namespace druse {

/// The folder of a run of dynamics. A checkpoint notes how long the other files were, and they are cut back to that.
class DynamicsFiles {
 public:
  static constexpr const char* trajectory_name = "trajectory.extxyz";
  static constexpr const char* energies_name = "energies.tsv";
  static constexpr const char* last_name = "last.extxyz";

  /// Throws if the folder holds anything but a run of this identity.
  DynamicsFiles(Path folder, Document identity);

  /// Null for a new run.
  [[nodiscard]] const Document& saved_state() const { return saved_; }

  void save(Document state);

  std::ofstream trajectory, energies;

 private:
  void open(std::ofstream& stream, const char* name, const Document& checkpoint);

  Path folder_;
  Document identity_;
  FileLock lock_;
  Document saved_;
};

}  // namespace druse
