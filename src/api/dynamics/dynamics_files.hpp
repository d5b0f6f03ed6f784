#pragma once

#include <fstream>
#include <map>

#include "base/document.hpp"
#include "base/files.hpp"

namespace druse {

/// The folder of a run of dynamics. A checkpoint notes how long the other files were, and they are cut back to that.
class DynamicsFiles {
 public:
  static constexpr const char* energies_name = "energies.tsv";

  /// Throws if the folder holds another run, or a file of one of these names that is not this run's.
  DynamicsFiles(Path folder, Document identity, const std::vector<std::string>& names);

  [[nodiscard]] const Path& folder() const { return folder_; }

  /// Null for a new run.
  [[nodiscard]] const Document& saved_state() const { return saved_; }

  void append(const std::string& name, std::string_view bytes);
  [[nodiscard]] bool is_empty(const std::string& name) const;
  void flush();
  void save(Document state);

  /// Lets any other run replace this one, unless that has ever come to an end.
  void abandon();

 private:
  void write_checkpoint(const Document& checkpoint) const;

  Path folder_;
  Document identity_;
  FileLock lock_;
  Document saved_;
  Document sizes_ = Document::object();
  std::map<std::string, std::ofstream> streams_;
};

}  // namespace druse
