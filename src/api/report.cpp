#include "api/report.hpp"

#include "api/pressure_series.hpp"
#include "api/run_notes.hpp"
#include "crystal/space_group.hpp"
#include "report/web_page.hpp"

// The data that the scripts in src/report/web read.
namespace druse {
namespace {

constexpr int structures_in_a_report = 100;
constexpr std::size_t points_of_a_hull = 3000;
constexpr int statuses = static_cast<int>(Status::failed) + 1;

Document cell_to_show(const Structure& structure) {
  Structure cell = structure;
  try {
    cell = conventional_cell(structure, usual_symmetry_tolerance).structure;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): spglib failed; the cell as it is will do
  }
  Document shown;
  for (const auto& axis : cell.lattice.colwise()) shown["lattice"].push_back({axis[0], axis[1], axis[2]});
  for (int atom = 0; atom < cell.size(); ++atom) {
    const Vec3& place = cell.fractional[atom];
    shown["symbols"].push_back(cell.elements[atom].symbol());
    shown["fractional"].push_back({place[0], place[1], place[2]});
  }
  return shown;
}

Document elements_of(const Blocks& blocks) {
  Document elements;
  for (const Element element : blocks.sum().elements()) {
    const auto terms = element.x_ray_form_factor();
    elements[std::string(element.symbol())] = {
        {"radius", element.covalent_radius()},
        {"number", element.number()},
        {"form_factor", terms ? Document{{"a", terms->a}, {"b", terms->b}, {"c", terms->c}} : Document()}};
  }
  return elements;
}

Document hull_of(const Standings& standings) {
  Document hull = {{"facets", Document::array()}, {"points", Document::array()}};
  for (const Composition& block : standings.blocks().all()) hull["blocks"].push_back(block.formula());
  for (const auto& corners : standings.hull().facets()) {
    Document& facet = hull["facets"].emplace_back();
    for (const auto proportions : corners)
      facet.push_back(standings.find(static_cast<int>(proportions))->first(1)[0]->id);
  }
  for (const SharedRecord& record : standings.first(points_of_a_hull)) {
    const RankedStructure placed = placed_in(standings, *record);
    if (!placed.formation) continue;
    hull["points"].push_back({{"id", record->id},
                              {"fractions", placed.fractions},
                              {"formation_ev_per_atom", *placed.formation},
                              {"above_hull_ev_per_atom", placed.height}});
  }
  return hull;
}

/// Every candidate, in columns, and the lowest enthalpy after each generation.
class History {
 public:
  History(const Store& store, const Blocks& blocks) : blocks_(blocks) {
    for (const auto* name : {"stage", "generation", "operator", "status", "parent", "other_parent", "enthalpy",
                             "height", "volume", "space_group", "is_new", "formula"})
      columns_[name] = Document::array();
    store.for_each_record([&](const Record& record) { add(record); });
  }

  void write_into(Document& run) {
    std::map<std::int64_t, std::optional<double>> generations;
    std::optional<double> lowest;
    for (const auto& [stage, generation, status, fractions, enthalpy] : points_) {
      const Hull& hull = hulls_.at(stage);
      const auto formation = status == Status::failed ? std::nullopt : hull.formation_enthalpy(fractions, enthalpy);
      put("height", formation ? rounded(enthalpy - hull.floor_at(fractions), 1e6) : Document());
      if (stage > 1 || generation == 0) continue;
      const auto value = blocks_.is_mixture() ? formation : enthalpy;
      if (value && (status == Status::relaxed || status == Status::sampled))
        lowest = std::min(lowest.value_or(*value), *value);
      generations[generation] = lowest;
    }
    run["generations"] = Document::array();
    for (const auto& [number, value] : generations)
      run["generations"].push_back({{"generation", number}, {"lowest_so_far", value ? Document(*value) : Document()}});
    run["formulas"] = std::vector<std::string>(formulas_.size());
    for (const auto& [formula, index] : formulas_) run["formulas"][index] = formula;
    run["operators"] = operator_names;
    for (int status = 0; status < statuses; ++status) run["statuses"].push_back(name_of(static_cast<Status>(status)));
    run["candidates"] = std::move(columns_);
  }

 private:
  struct Point {
    int stage;
    std::int64_t generation;
    Status status;
    Fractions fractions;
    double enthalpy;
  };

  static Document rounded(double value, double scale) { return std::round(value * scale) / scale; }
  void put(const char* column, Document value) { columns_[column].push_back(std::move(value)); }

  void add(const Record& record) {
    const bool has_failed = record.status == Status::failed;
    const Composition composition = record.structure.composition();
    const Fractions fractions = has_failed ? Fractions::Zero() : blocks_.fractions_of(blocks_.units_of(composition));
    Hull& hull = hulls_.try_emplace(record.stage, blocks_.size()).first->second;
    if (record.status == Status::relaxed) hull.add({fractions, record.enthalpy, record.id});
    points_.push_back({record.stage, record.generation, record.status, fractions, record.enthalpy});
    put("stage", record.stage);
    put("generation", record.generation);
    put("operator", static_cast<int>(operator_named(record.origin)));
    put("status", static_cast<int>(record.status));
    put("parent", record.parents.empty() ? 0 : record.parents[0]);
    put("other_parent", record.parents.size() < 2 ? 0 : record.parents[1]);
    put("enthalpy", has_failed ? Document() : rounded(record.enthalpy, 1e6));
    put("volume", has_failed ? Document() : rounded(record.structure.volume_per_atom(), 1e3));
    put("space_group", record.space_group);
    put("is_new", record.is_ranked ? 1 : 0);
    put("formula", formulas_.try_emplace(has_failed ? "" : composition.formula(), formulas_.size()).first->second);
  }

  const Blocks& blocks_;
  Document columns_;
  std::map<std::string, std::size_t> formulas_;
  std::map<int, Hull> hulls_;  ///< of each stage
  std::vector<Point> points_;
};

Document data_of_search(const Path& path) {
  const auto store = open_store(path);
  const Document settings = store->settings();
  if (settings.is_null()) fail("{} holds no search yet", path.string());
  const Path folder = folder_of_run(path);
  RunNotes notes = RunNotes::of(path);
  for (std::size_t i = notes.engines.size(); i < settings.at("engine").size(); ++i)
    notes.engines.push_back(settings["engine"][i].value("kind", "engine"));
  const Blocks blocks = blocks_in(*store);
  const int stage = std::max(1, store->last_stage());
  Document run = {{"formula", settings.at("formula")},
                  {"folder", folder.empty() ? store->address() : folder.string()},
                  {"is_running", !notes.is_finished},
                  {"pressure_gpa", settings.at("pressure")},
                  {"engines", notes.engines},
                  {"stage", stage},
                  {"settings", settings},
                  {"command", notes.command},
                  {"elements", elements_of(blocks)},
                  {"structures", Document::array()}};
  const Standings standings = standings_in(*store, stage, structures_in_a_report);
  for (const RankedStructure& ranked : ranking_of(standings, structures_in_a_report, *store, folder)) {
    Document& entry = run["structures"].emplace_back(describe(ranked));
    entry["cell"] = cell_to_show(ranked.record.structure);
    entry["cif"] = format_record(Format::cif, ranked.record, settings.at("pressure"));
    if (!ranked.phonons.is_null()) entry["phonons"] = ranked.phonons;
  }
  if (blocks.is_mixture()) run["hull"] = hull_of(standings);
  // Last, so that it has all that is ranked, though the search goes on.
  History(*store, blocks).write_into(run);
  return run;
}

}  // namespace

std::string report_of(const Path& run, const std::string& title) {
  Document data;
  if (const RunNotes notes = RunNotes::of(run); notes.series.empty()) {
    data = data_of_search(run);
  } else {
    const StoredSeries series(run);
    data["series"] = describe(series.diagram());
    for (const Path& folder : series.folders())
      data["runs"].emplace_back(data_of_search(folder))["is_running"] = !notes.is_finished;
  }
  data["version"] = DRUSE_VERSION;
  data["title"] = title;
  return web_page(data);
}

}  // namespace druse
