#include "api/search_problem.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "formats/structure_file.hpp"
#include "store/location.hpp"

namespace druse {
namespace {

std::vector<Path> files_in(const Path& path) {
  if (!std::filesystem::is_directory(path)) return {path};
  std::vector<Path> files;
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    if (entry.is_regular_file() && !entry.path().filename().string().starts_with('.')) files.push_back(entry.path());
  }
  if (files.empty()) fail("the folder of seeds {} holds no files", path.string());
  std::ranges::sort(files);
  return files;
}

std::vector<Structure> read_seeds(const std::vector<Path>& paths, const Blocks& blocks) {
  std::vector<Structure> seeds;
  for (const Path& path : paths) {
    for (const Path& file : files_in(path)) {
      for (Structure& seed : read_structures(file)) {
        if (blocks.units_of(seed.composition()) == 0) {
          fail("the seed {} is {}, which is not a {} of {}", file.string(), seed.composition().formula(),
               blocks.is_mixture() ? "mixture" : "multiple", blocks.name());
        }
        if (seed.size() > most_searched_atoms)
          fail("the seed {} has over {} atoms", file.string(), most_searched_atoms);
        seeds.push_back(std::move(seed));
      }
    }
  }
  return seeds;
}

/// Returns what identifies it.
Document choose_guide(const Table& setting, PreparedSearch& search) {
  Problem& problem = search.problem;
  const auto items = setting.value().is_null() ? std::vector<Table>() : setting.items();
  const std::string word = items.size() == 1 && items[0].value().is_string() ? lowercase(items[0].text()) : "";
  problem.is_guided = setting.value().is_null() ? !problem.workshop.stages[0]->is_cheap() : word != "none";
  if (!problem.is_guided) return "none";
  if (setting.value().is_null() || word == "learn") return "learn";
  if (!word.empty() && word.find_first_of("./") == std::string::npos)
    setting.fail("expected learn, none or the file of a potential, found '{}'", excerpt(items[0].text()));
  const auto given = load_engines(setting, {problem.written, problem.workshop.pressure});
  if (given.size() > 1 || !given[0].prototype->is_cheap())
    setting.fail("a guide must be one potential, such as nep.txt");
  problem.given_guide = given[0].prototype;
  search.guide = given[0];
  return given[0].identity;
}

Document identity_of(const Problem& problem, const std::vector<LoadedEngine>& engines) {
  SearchSettings copy = problem.settings;
  Settings declared;
  copy.declare(declared);
  Document identity = declared.binding_values();
  // Those that can be written in more than one way go by their meaning.
  identity["formula"] = problem.name();
  identity["pressure"] = problem.settings.pressure();
  if (problem.blocks().is_mixture()) {
    identity["max_atoms"] = problem.most_atoms();
  } else {
    identity["units"] = problem.sizes;
    identity.erase("max_atoms");
  }
  identity["engine"] = Document::array();
  for (const LoadedEngine& engine : engines) identity["engine"].push_back(engine.identity);
  identity["ties_within"] = Document::array();
  for (const LoadedEngine& engine : engines) identity["ties_within"].push_back(engine.prototype->resolution().accuracy);
  std::string seeds;
  for (const Structure& seed : problem.seeds) std::ranges::copy(packed(seed), std::back_inserter(seeds));
  identity["seeds"] =
      seeds.empty() ? "none" : fmt::format("{} structures, {}", problem.seeds.size(), content_hash(seeds));
  return identity;
}

}  // namespace

Problem problem_without_engines(const SearchSettings& settings) {
  if (settings.formula.empty()) fail("no formula is given; add formula = \"...\" to the file");
  const Blocks blocks = Blocks::parse(settings.formula);
  const Composition written = blocks.is_mixture() ? blocks.sum() : Composition::parse(settings.formula);
  Problem problem{settings,
                  written,
                  blocks.is_mixture() ? settings.mixed_cells(blocks) : settings.cell_sizes(written),
                  {},
                  {blocks, settings.pressure() * units::gpa, settings.convergence, {}}};
  if (settings.window == 0) problem.settings.window = SearchSettings::usual_window;
  return problem;
}

PreparedSearch prepare_search(const SearchSettings& settings) {
  PreparedSearch search{.problem = problem_without_engines(settings), .has_given_window = settings.window > 0};
  Problem& problem = search.problem;
  const Composition& written = problem.written;
  if (settings.breed && std::ranges::max(settings.shares) == 0) fail("all shares are zero; give some operator a share");
  if (!settings.symmetry && !settings.groups.empty())
    fail("groups are given, but symmetry is off; drop one of the two");
  check_store_address(settings.store);
  const auto& engines = search.engines = load_engines(settings.engine, {written, problem.workshop.pressure});
  Arguments programs;
  for (const LoadedEngine& engine : engines) {
    problem.workshop.stages.push_back(engine.prototype);
    for (const Composition& block : problem.blocks().all()) {
      if (problem.blocks().is_mixture()) engine.prototype->check(block);
    }
    problem.keeps.push_back(engine.keep);
    programs.insert(programs.end(), engine.needs.programs.begin(), engine.needs.programs.end());
  }
  settings.farm.check(programs);
  check_band_device_name(settings.device);
  // A farm's nodes may have cards that this machine lacks.
  if (settings.farm.chosen_kind() == FarmKind::threads) open_band_device(settings.device);
  constexpr std::array<std::string_view, 2> orders = {"planned", "finished"};
  problem.takes_results_in_order = settings.order.empty()
                                       ? !engines[0].needs.is_outside
                                       : index_of_choice(Table(settings.order, "order"), orders) == 0;
  const Document guide = choose_guide(settings.guide, search);
  problem.seeds = read_seeds(settings.seeds, problem.blocks());
  std::ignore = Planner(problem);  // refuses groups and distances that cannot be used, before a folder is made
  search.folder =
      settings.out.empty() ? Path(fmt::format("druse-{}-{}GPa", problem.name(), settings.pressure())) : settings.out;
  search.identity = identity_of(problem, engines);
  search.identity["guide"] = guide;
  return search;
}

void check_identity(const Store& store, const PreparedSearch& search) {
  Document stored = store.settings();
  if (stored.contains(unfinished_copy_key))
    fail("{} holds a copy that was cut short; export it again", search.folder.string());
  // A template that failed must be open to mending, and a stage that has given nothing yet may change.
  if (!store.has_results_of(1)) stored = search.identity;
  for (const char* key : {"engine", "ties_within"}) {
    for (std::size_t i = 1; i < std::min(stored[key].size(), search.engines.size()); ++i) {
      if (stored[key][i] != search.identity[key][i] && !store.has_results_of(static_cast<int>(i) + 1))
        stored[key][i] = search.identity[key][i];
    }
  }
  for (const auto& [key, value] : search.identity.items()) {
    const Document before = stored.value(key, Document());
    if (before == value) continue;
    const std::string change =
        key == "engine" || (key == "guide" && (before.is_object() || value.is_object()))
            ? fmt::format("another {}, or a template or potential file that has since changed", key)
            : fmt::format("{} = {}, not {}", key, excerpt(before.dump()), excerpt(value.dump()));
    fail(
        "{} holds a search with {}. Only the limits, the threads and the farm may change on resuming; use --out for a "
        "new folder",
        store.address().empty() ? search.folder.string() : store.address(), change);
  }
}

void settle_identity(Store& store, const PreparedSearch& search) {
  if (store.settings() == search.identity) return;
  check_identity(store, search);
  store.set_settings(search.identity);
}

}  // namespace druse
