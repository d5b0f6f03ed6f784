#pragma once

#include "api/dynamics/molecular_input.hpp"
#include "support.hpp"

namespace druse::test {

/// A reference case, with more options for its .mdp file, which replace those of the same names.
class MolecularCase {
 public:
  explicit MolecularCase(const std::string& name, const std::string& options = "");

  [[nodiscard]] MolecularInput input() const { return {gro, files}; }

  /// The words of a command on it, with --json.
  [[nodiscard]] std::vector<std::string> words(const std::string& command, const std::string& flags = "") const;
  [[nodiscard]] Finished run(const std::string& command, const std::string& flags = "") const;

  Scratch folder;
  Path gro;
  MolecularFiles files;
};

/// A column of a run's table.
Eigen::ArrayXd column_in(const Path& run_folder, std::string_view name);

}  // namespace druse::test
