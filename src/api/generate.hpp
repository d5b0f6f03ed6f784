#pragma once

#include <string>
#include <vector>

#include "search/search_settings.hpp"

namespace druse {

struct GenerateSettings {
  std::string formula;
  int count = 1;
  std::vector<int> groups;
  double pressure = 0;  ///< GPa
  PackingSettings packing;
  std::int64_t seed = 1;
  int threads = 0;

  void declare(Settings& settings);
};

/// Random symmetric structures with the cell as written. It goes through all possible groups before repeating one.
class StructureSource {
 public:
  struct Generated {
    Structure structure;
    int group;  ///< it has at least this symmetry
  };

  explicit StructureSource(const GenerateSettings& settings);

  /// Depends on the index and the seed alone, and may be called from any thread.
  [[nodiscard]] Generated make(int index) const;

 private:
  /// A centred group may have the cell as its primitive or as its conventional one.
  struct Option {
    int group;
    bool fits_primitive;
    bool fits_conventional;
  };

  [[nodiscard]] std::optional<Structure> try_option(const Option& option, Random& random) const;

  Composition composition_;
  Packing packing_;
  Random streams_;
  std::vector<Option> options_;
};

}  // namespace druse
