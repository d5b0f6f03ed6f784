#include "api/pressure_series.hpp"

#include "api/farm_plan.hpp"
#include "api/search_session.hpp"
#include "base/text.hpp"
#include "crystal/space_group.hpp"
#include "report/phase_tables.hpp"

namespace druse {
namespace {

constexpr int most_pressures = 100;
constexpr int most_rounds_of_visits = 3;
constexpr std::size_t unstable_visitors = 2;  // of each pressure
constexpr double share_of_time_for_searches = 0.8;

/// "pressure <home> <id> <stage> <hash>". The hash tells if the home has been searched anew.
std::string visit_name(double home_gpa, const Record& record) {
  const auto bytes = packed(record.structure);
  return fmt::format("{} {} {} {} {}", name_of(Operator::pressure), home_gpa, record.id, record.stage,
                     content_hash(std::string(bytes.begin(), bytes.end())));
}

/// The search at one pressure of a series.
SearchSettings part_of(SearchSettings settings, double pressure, const Path& folder) {
  const std::string name = fmt::format("{}-{}GPa", problem_without_engines(settings).name(), pressure);
  if (settings.time) *settings.time *= share_of_time_for_searches / static_cast<double>(settings.pressures.size());
  if (holds(settings.store, "#")) settings.store += fmt::format("-{}GPa", pressure);
  settings.pressures = {pressure};
  settings.out = folder / name;
  return settings;
}

/// Those that are asked for, and those that the folder holds.
std::vector<double> all_pressures(const SearchSettings& settings, const Path& folder) {
  std::set<double> pressures;
  for (const double pressure : settings.pressures) pressures.insert(std::round(pressure * 1e6) / 1e6 + 0.0);
  const std::string stem = problem_without_engines(settings).name() + "-";
  for (const std::string& name : RunNotes::of(folder).series) {
    if (!has_begun(folder / name)) continue;
    const auto pressure =
        name.starts_with(stem) ? parse_number(replaced(name.substr(stem.size()), "GPa", "")) : std::nullopt;
    if (!pressure) fail("{} holds {}, which is of another formula; use --out for a new folder", folder.string(), name);
    pressures.insert(*pressure);
  }
  if (pressures.size() > most_pressures)
    fail("a series has up to {} pressures, and not {}", most_pressures, pressures.size());
  return {pressures.begin(), pressures.end()};
}

}  // namespace

StoredSeries::StoredSeries(const Path& folder)
    : folders_(searches_in(folder)), stage_(std::numeric_limits<int>::max()), visitors_(folders_.size()) {
  std::vector<std::unique_ptr<const Store>> stores;
  std::vector<double> pressures;
  for (const Path& run : folders_) {
    const Store& store = *stores.emplace_back(open_store(run));
    pressures.push_back(store.settings().at("pressure"));
    stage_ = std::min(stage_, store.last_stage());
  }
  diagram_ = std::make_unique<PhaseDiagram>(blocks_in(*stores[0]), pressures);
  PhaseDiagram& diagram = *diagram_;

  // What each structure that was sent out has become, at each pressure.
  std::map<std::string, std::map<std::size_t, Record>> visits;
  for (std::size_t run = 0; run < stores.size(); ++run) {
    stores[run]->for_each_record([&](Record&& record) {
      if (record.origin == name_of(Operator::pressure) && record.stage == stage_)
        visits[record.job][run] = std::move(record);
    });
  }
  const auto follow = [&](std::size_t home, const Record& record) {
    const std::string job = visit_name(pressures[home], record);
    const auto& outcomes = visits[job];
    const std::size_t phase = diagram.add(home, record, outcomes);
    for (std::size_t run = 0; run < stores.size(); ++run) {
      if (diagram.claim(phase, run)) visitors_[run].push_back({job, record});
    }
  };
  std::vector<std::pair<std::size_t, Record>> sent;
  for (const auto& [job, outcomes] : visits) {
    const Words words = split(job);
    const std::size_t home = std::ranges::find(pressures, parse_number(words.at(1))) - pressures.begin();
    auto record = home < stores.size() ? stores[home]->find(parse_integer(words.at(2)).value_or(0)) : std::nullopt;
    if (record && visit_name(pressures[home], *record) == job) sent.emplace_back(home, std::move(*record));
  }
  for (const auto& [home, record] : sent) follow(home, record);
  for (std::size_t home = 0; home < stores.size() && stage_ > 0; ++home) {
    const Standings standings = standings_in(*stores[home], stage_, unstable_visitors + 1);
    for (const SharedRecord& record : standings.first(standings.stable().size() + unstable_visitors))
      follow(home, *record);
  }
}

Document describe(const PhaseDiagram& diagram) {
  const auto& pressures = diagram.pressures();
  const auto names = phase_names(diagram);
  Document series = {{"pressures_gpa", pressures}, {"phases", Document::array()}, {"transitions", Document::array()}};
  const auto curves = diagram.curves();
  for (std::size_t i = 0; const Phase& phase : diagram.phases()) {
    const Record& example = phase.example();
    Document& entry = series["phases"].emplace_back(
        Document{{"name", names[i]},
                 {"formula", example.structure.composition().formula()},
                 {"space_group", example.space_group},
                 {"space_group_symbol", GroupSetting::standard(example.space_group).short_symbol},
                 {"curve", curves[i++]}});
    for (const auto& [run, record] : phase.at) {
      entry["points"].push_back({{"pressure_gpa", pressures[run]},
                                 {"id", record.duplicate_of > 0 ? record.duplicate_of : record.id},
                                 {"enthalpy_ev_per_atom", record.enthalpy},
                                 {"volume_a3_per_atom", record.structure.volume_per_atom()},
                                 {"above_hull_ev_per_atom", diagram.height_of(phase, run)}});
    }
  }
  const auto named = [&](const std::vector<std::size_t>& phases) {
    Document list = Document::array();
    for (const std::size_t phase : phases) list.push_back(names[phase]);
    return list;
  };
  for (const Transition& transition : diagram.transitions()) {
    series["transitions"].push_back(
        {{"pressure_gpa", transition.pressure ? Document(*transition.pressure) : Document()},
         {"between_gpa", {pressures[transition.interval], pressures[transition.interval + 1]}},
         {"from", named(transition.from)},
         {"to", named(transition.to)}});
  }
  return series;
}

SeriesResult run_series(SearchSettings settings, Progress& progress, const std::atomic<bool>& is_interrupted) {
  if (settings.stop_at) fail("stop_at is for one pressure, but there are {}", settings.pressures.size());
  SeriesResult result{settings.out.empty()
                          ? Path(fmt::format("druse-{}-pressures", problem_without_engines(settings).name()))
                          : settings.out};
  if (std::filesystem::exists(result.folder / store_file_name) ||
      std::filesystem::exists(result.folder / store_pointer_name))
    fail("{} holds a search at one pressure; use --out for a new folder", result.folder.string());
  settings.pressures = all_pressures(settings, result.folder);
  RunNotes notes{.command = settings.command_line, .is_finished = false};
  std::vector<SearchSettings> parts;
  for (const double pressure : settings.pressures) {
    PreparedSearch prepared = prepare_search(parts.emplace_back(part_of(settings, pressure, result.folder)));
    notes.series.push_back(prepared.folder.filename());
    // Enthalpies of other settings must not meet in one diagram.
    if (!has_begun(prepared.folder)) continue;
    const auto store = open_store(prepared.folder);
    size_to_farm(prepared, store->settings(), 0);
    check_identity(*store, prepared);
  }
  std::optional<FileLock> lock;
  claim_folder(result.folder, lock);
  notes.write(result.folder);

  for (const SearchSettings& part : parts) result.searches.push_back(run_search(part, progress, is_interrupted));
  for (int round = 0, visited = 1; round < most_rounds_of_visits && visited > 0; ++round) {
    const StoredSeries stored(result.folder);
    visited = 0;
    for (std::size_t run = 0; run < parts.size(); ++run) {
      const auto& visitors = stored.visitors_to(run);
      if (visitors.empty()) continue;
      ++visited;
      progress.say(
          fmt::format("Relaxing {} of the other pressures' best at {} GPa.", visitors.size(), settings.pressures[run]));
      SearchSession session(parts[run], progress, is_interrupted);
      std::vector<Job> jobs;
      for (const auto& [name, record] : visitors) {
        Job& job = jobs.emplace_back(session.prepared().problem.job_on(
            record, {.origin = Operator::pressure, .stage = stored.stage(), .symmetry = Kept::all}));
        job.record.job = name;
        job.record.parents.clear();  // it is in another store
      }
      session.search().relax(std::move(jobs), "relaxing the other pressures' best");
      conclude(session, result.searches[run]);
    }
  }
  notes.is_finished = true;
  notes.write(result.folder);
  return result;
}

}  // namespace druse
