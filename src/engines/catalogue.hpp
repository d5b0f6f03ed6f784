#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/settings.hpp"
#include "engines/engine.hpp"

// The only place that knows engines by name.
namespace druse {

/// What an engine asks of the place where it runs.
struct EngineNeeds {
  std::vector<std::string> programs;
  bool uses_cores = true;     ///< whether more than one help it
  bool starts_steps = false;  ///< by srun, which may span nodes
  bool is_outside = false;
};

struct LoadedEngine {
  std::shared_ptr<const Engine> prototype;  ///< to clone
  std::string name;                         ///< for people: "eam (NiAlH_jea.eam.alloy)"
  Document identity;                        ///< all that decides its results, with files named by their content
  int keep;  ///< as a later stage of a search: how many of the best structures it is given
  EngineNeeds needs;

  /// The setting that gave it, and the files that were read.
  Document setting;
  std::shared_ptr<const Luggage> luggage;

  /// What load_packed_engine() needs on another machine. The files go into `contents`.
  [[nodiscard]] Document pack(Document& contents) const {
    return {{"setting", setting}, {"files", luggage->pack(contents)}};
  }
};

/// An engine of the program that Druse is linked into. While this lives, a setting may give name() for an engine or a
/// guide. A farm's nodes cannot load it.
class GuestEngine {
 public:
  using Loader = std::function<LoadedEngine(const Purpose&)>;

  explicit GuestEngine(Loader load);
  ~GuestEngine();
  GuestEngine(const GuestEngine&) = delete;
  GuestEngine& operator=(const GuestEngine&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::string name_;
};

LoadedEngine load_packed_engine(const Document& packed, const Document& contents, const Purpose& purpose);

/// The engines that a setting names, in order. Each item is an [engine] table, "dft", or the path of a potential
/// file or of a TOML file that has such tables. Refuses engines that cannot treat the composition.
std::vector<LoadedEngine> load_engines(const Table& setting, const Purpose& purpose);

/// The last of them alone.
LoadedEngine load_last_engine(const Table& setting, const Purpose& purpose);

/// Calls describe(heading, settings) for the keys of each kind of [engine] table.
void describe_engine_settings(const std::function<void(std::string_view, const Settings&)>& describe);

}  // namespace druse
