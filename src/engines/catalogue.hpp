#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/settings.hpp"
#include "engines/engine.hpp"

// The only place that knows engines by name.
namespace druse {

struct LoadedEngine {
  std::shared_ptr<const Engine> prototype;  ///< to clone
  std::string name;                         ///< for people: "eam (NiAlH_jea.eam.alloy)"
  Document identity;                        ///< all that decides its results, with files named by their content
  int keep;  ///< as a later stage of a search: how many of the best structures it is given
};

/// The engines that a setting names, in order. Each item is an [engine] table, "dft", or the path of a potential
/// file or of a TOML file that has such tables. Refuses engines that cannot treat the composition.
std::vector<LoadedEngine> load_engines(const Table& setting, const Purpose& purpose);

/// The last of them alone.
LoadedEngine load_last_engine(const Table& setting, const Purpose& purpose);

/// Calls describe(heading, settings) for the keys of each kind of [engine] table.
void describe_engine_settings(const std::function<void(std::string_view, const Settings&)>& describe);

}  // namespace druse
