#include "engines/catalogue.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>

#include "base/child.hpp"
#include "base/text.hpp"
#include "crystal/element_table.hpp"
#include "engines/classical/pair_settings.hpp"
#include "engines/classical/potential_files.hpp"
#include "engines/dft/dft_engine.hpp"
#include "engines/dft/dft_settings.hpp"
#include "engines/external/outside_settings.hpp"
#include "engines/external/remedies.hpp"
#include "engines/learned/nep_engine.hpp"
#include "engines/learned/nep_file.hpp"

namespace druse {
namespace {

const std::vector<std::string> engine_kinds = {"dft",  "nep",      "pair",   "eam",      "tersoff", "sw",
                                               "vasp", "espresso", "lammps", "gaussian", "ipi"};

struct CommonSettings {
  std::string kind;
  int keep = 10;

  void declare(Settings& settings) {
    settings.add(
        "kind", &kind,
        "`dft`, `nep`, `pair`, `eam`, `tersoff`, `sw`, `vasp`, `espresso`, `lammps`, `gaussian` or `ipi`. It may "
        "be left out where a potential file's name tells.");
    settings.add("keep", &keep, "The most structures that a guide or the stage before gives it to relax.")
        .range(1, 2000);
  }
};

struct FileSettings {
  Table file, labels;

  void declare(Settings& settings) {
    settings.add(
        "file", &file,
        "A NEP model or a LAMMPS potential file. For `eam`, it may be a list with one funcfl file for each element.");
    settings.add("labels", &labels,
                 "What the file calls an element, where that is not its symbol: `{ Si = \"Si(D)\" }`.");
  }
};

/// A bare name that is not where it was said to be is looked for where LAMMPS keeps its potentials.
Path find_potential(const Table& written) {
  if (std::filesystem::exists(written.path()) || Path(written.text()).has_parent_path()) return written.path();
  std::vector<Path> folders;
  const std::string listed = environment_variable("LAMMPS_POTENTIALS").value_or("");
  for (const auto folder : split(listed, ":")) folders.emplace_back(folder);
  folders.emplace_back("/usr/share/lammps/potentials");
  std::vector<std::string> seen;
  for (const Path& folder : folders) {
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
      if (entry.path().filename() == written.text()) return entry.path();
      seen.push_back(entry.path().filename());
    }
  }
  written.fail("there is no file '{}' here, in $LAMMPS_POTENTIALS or in {}{}", excerpt(written.text()),
               folders.back().string(), seen.empty() ? "" : suggestion(written.text(), seen));
}

/// Files of these LAMMPS styles look like those that Druse reads, and would give wrong energies.
void refuse_other_styles(const Table& written) {
  const std::string ending = lowercase(Path(written.text()).extension().string());
  if (std::ranges::count(split(".adp .cdeam .he .gw .zbl .mod .modc .meam .spline .poly .vashishta .table"), ending) >
      0) {
    written.fail("'{}' is for another style of potential; Druse has eam, eam/alloy, eam/fs, tersoff and sw",
                 excerpt(written.text()));
  }
}

std::string kind_in_name(const Table& written) {
  refuse_other_styles(written);
  const std::string name = lowercase(written.text());
  for (const auto* ending : {".eam", ".alloy", ".fs", ".setfl", ".funcfl"}) {
    if (name.ends_with(ending)) return "eam";
  }
  if (name.ends_with(".nep") || name.ends_with(".txt")) return "nep";
  if (name.ends_with(".tersoff") || name.ends_with(".sw")) return name.substr(name.rfind('.') + 1);
  written.fail(
      "'{}' is not a known kind of engine; give dft, a .toml file with an [engine] table, or a potential file "
      "that ends in .txt or .nep (NEP), .eam, .eam.alloy, .eam.fs, .tersoff or .sw",
      excerpt(written.text()));
}

void load_from_files(const std::string& kind, const FileSettings& settings, const Composition& composition,
                     LoadedEngine& loaded) {
  WantedElements wanted{composition.elements(), {}};
  for (const auto& [element, label] : by_element(settings.labels)) wanted.labels[element] = label.text();
  std::vector<PotentialFile> files;
  std::vector<std::string> names;
  for (const Table& item : settings.file.items()) {
    refuse_other_styles(item);
    NamedFiles found = item.fetch("potential " + item.text(), [&] {
      const Path path = find_potential(item);
      return NamedFiles{{path, read_text(path)}};
    });
    files.push_back({found.begin()->first, std::move(found.begin()->second)});
    names.push_back(Path(files.back().name).filename());
    loaded.identity["files"].push_back(content_hash(files.back().text));
  }
  if (files.empty() || (files.size() > 1 && kind != "eam")) settings.file.fail("expected one file");
  loaded.identity["labels"] = settings.labels.value();
  loaded.name = fmt::format("{} ({})", kind, fmt::join(names, ", "));
  if (kind == "nep") loaded.prototype = std::make_shared<NepEngine>(read_nep(files[0], wanted));
  if (kind == "eam") loaded.prototype = std::make_shared<EamEngine>(read_eam(files, wanted));
  if (kind == "tersoff") loaded.prototype = std::make_shared<TersoffEngine>(read_tersoff(files[0], wanted));
  if (kind == "sw") loaded.prototype = std::make_shared<StillingerWeberEngine>(read_stillinger_weber(files[0], wanted));
}

std::string kind_named(const Table& written) {
  const std::map<std::string, std::string> aliases = {
      {"qe", "espresso"}, {"pw.x", "espresso"}, {"quantum-espresso", "espresso"}, {"i-pi", "ipi"}};
  const std::string name = lowercase(written.text());
  return aliases.contains(name) ? aliases.at(name) : name;
}

LoadedEngine load_table(const Table& table, const Purpose& purpose) {
  const Composition& composition = purpose.composition;
  if (!table.value().is_object()) table.fail("expected a table, or the name of a file");
  const std::string kind = !table.has("kind") && table.has("file") && !table.at("file").items().empty()
                               ? kind_in_name(table.at("file").items()[0])
                               : kind_named(table.at("kind"));
  if (std::ranges::find(engine_kinds, kind) == engine_kinds.end())
    table.at("kind").fail("unknown kind of engine{}", suggestion(kind, engine_kinds));
  Settings settings;
  CommonSettings common;
  common.declare(settings);
  LoadedEngine loaded{nullptr, kind, {{"kind", kind}}, 0};
  if (kind == "pair") {
    PairSettings pair;
    pair.declare(settings);
    settings.assign(table);
    loaded.prototype = std::make_shared<PairEngine>(pair.model(composition.elements(), table));
    for (const Setting& setting : settings.all()) loaded.identity.emplace(setting.key, setting.value());
  } else if (kind == "dft") {
    DftSettings dft;
    dft.declare(settings);
    settings.assign(table);
    for (const Setting& setting : settings.all()) loaded.identity.emplace(setting.key, setting.value());
    const auto method = std::make_shared<Method>(dft.method_for(purpose, table, loaded.identity));
    loaded.prototype = std::make_shared<DftEngine>(method);
    loaded.name = fmt::format("{} DFT ({})", lowercase(dft.accuracy), method->potentials);
  } else if (std::ranges::count(outside_kinds, kind) > 0) {
    OutsideSettings outside;
    outside.declare(settings);
    settings.assign(table);
    outside.load(kind, table, purpose, loaded);
  } else {
    FileSettings files;
    files.declare(settings);
    settings.assign(table);
    files.file = table.at("file");
    load_from_files(kind, files, composition, loaded);
  }
  loaded.identity["keep"] = loaded.keep = common.keep;
  try {
    loaded.prototype->check(composition);
  } catch (const Error& error) {
    table.fail("{}", error.what());
  }
  return loaded;
}

LoadedEngine load_potential(const Table& name, const Composition& composition) {
  const std::string kind = kind_in_name(name);
  const int keep = CommonSettings().keep;
  LoadedEngine loaded{nullptr, kind, {{"kind", kind}, {"keep", keep}}, keep};
  load_from_files(kind, {name, {}}, composition, loaded);
  return loaded;
}

struct Guests {
  std::mutex mutex;
  std::map<std::string, GuestEngine::Loader> loaders;
  int ever_registered = 0;
};

Guests& guests() {
  static Guests all;
  return all;
}

LoadedEngine load_named(const Table& name, const Purpose& purpose) {
  GuestEngine::Loader load_guest;
  {
    const std::scoped_lock lock(guests().mutex);
    if (guests().loaders.contains(name.text())) load_guest = guests().loaders.at(name.text());
  }
  return load_guest ? load_guest(purpose) : load_potential(name, purpose.composition);
}

LoadedEngine load_one(const Table& written, const Purpose& purpose,
                      std::shared_ptr<Luggage> luggage = std::make_shared<Luggage>()) {
  const Table item = written.carrying(luggage);
  LoadedEngine loaded = item.value().is_string() ? load_named(item, purpose) : load_table(item, purpose);
  loaded.setting = item.value();
  loaded.luggage = std::move(luggage);
  return loaded;
}

/// DFT stands for a stage at each accuracy, unless it is given one, or both of the things that they differ in.
void add_stages(const Table& written, std::vector<Table>& stages) {
  Table item = written;
  if (item.value().is_string() && lowercase(before(item.text(), ":")) == "dft") {
    item = item.holding({{"kind", "dft"}});
    if (written.text().size() > 3) item = item.holding({{"kind", "dft"}, {"accuracy", written.text().substr(4)}});
  }
  const bool is_dft = item.value().is_object() && item.has("kind") && lowercase(item.at("kind").text()) == "dft";
  if (!is_dft || item.has("accuracy") || (item.has("ecut") && (item.has("kpoints") || item.has("kspacing")))) {
    stages.push_back(item);
    return;
  }
  CommonSettings common;
  Settings settings;
  common.declare(settings);
  settings.assign(item, item.keys());
  constexpr std::array shares_kept = {1.0, 1.0, 0.6};
  for (std::size_t level = 0; level < accuracy_names.size(); ++level) {
    Document stage = item.value();
    stage.update({{"accuracy", accuracy_names[level]}, {"keep", std::ceil(shares_kept[level] * common.keep - 1e-9)}});
    stages.push_back(item.holding(stage));
  }
}

std::vector<Table> stages_in(const Table& setting) {
  std::vector<Table> stages;
  for (const Table& item : (setting.value().is_null() ? setting.holding("dft") : setting).items()) {
    if (item.value().is_string() && lowercase(item.text()).ends_with(".toml")) {
      for (const Table& inner : Table::read_toml(item.path()).at("engine").items()) add_stages(inner, stages);
    } else {
      add_stages(item, stages);
    }
  }
  if (stages.empty() || stages.size() > 16) setting.fail("expected from 1 to 16 engines");
  return stages;
}

}  // namespace

GuestEngine::GuestEngine(Loader load) {
  const std::scoped_lock lock(guests().mutex);
  name_ = fmt::format("{}.guest", ++guests().ever_registered);
  guests().loaders.emplace(name_, std::move(load));
}

GuestEngine::~GuestEngine() {
  const std::scoped_lock lock(guests().mutex);
  guests().loaders.erase(name_);
}

std::vector<LoadedEngine> load_engines(const Table& setting, const Purpose& purpose) {
  std::vector<LoadedEngine> engines;
  for (const Table& stage : stages_in(setting)) engines.push_back(load_one(stage, purpose));
  return engines;
}

LoadedEngine load_packed_engine(const Document& packed, const Document& contents, const Purpose& purpose) {
  return load_one(Table(packed.at("setting"), "the engine"), purpose,
                  std::make_shared<Luggage>(packed.at("files"), contents));
}

LoadedEngine load_last_engine(const Table& setting, const Purpose& purpose) {
  return load_one(stages_in(setting).back(), purpose);
}

void describe_engine_settings(const std::function<void(std::string_view, const Settings&)>& describe) {
  describe_keys<CommonSettings>("Every engine", describe);
  describe_keys<DftSettings>("Engines of kind `dft`", describe);
  describe_keys<FileSettings>("Engines of kind `nep`, `eam`, `tersoff` and `sw`", describe);
  describe_keys<PairSettings>("Engines of kind `pair`", describe);
  describe_keys<OutsideSettings>("Engines of kind `vasp`, `espresso`, `lammps`, `gaussian` and `ipi`", describe);
  describe_remedy_settings(describe);
}

}  // namespace druse
