#include "api/phonon_run.hpp"

#include "api/one_structure.hpp"
#include "api/search_session.hpp"
#include "base/units.hpp"
#include "report/tables.hpp"

namespace druse {
namespace {

/// A search that has no candidates of its own lends its workers.
PreparedSearch workshop_for(const Structure& structure, const PhononSettings& settings) {
  SearchSettings search;
  search.formula = structure.composition().with_units(1).formula();
  search.units = {1};
  search.pressures = {settings.pressure};
  search.threads = settings.threads;
  search.device = settings.device;
  search.farm = settings.farm;
  search.window = 40'000;
  PreparedSearch prepared{.problem = problem_without_engines(search), .has_given_window = true};
  const LoadedEngine& loaded = prepared.engines.emplace_back(
      load_last_engine(settings.engine, {structure.composition(), settings.pressure * units::gpa, &structure}));
  if (loaded.prototype->as_distinguished(structure).elements != structure.elements)
    fail("moments that are listed by atom do not carry over to a supercell; give them by element");
  settings.farm.check(loaded.needs.programs);
  check_band_device_name(settings.device);
  prepared.problem.workshop.stages = {loaded.prototype};
  return prepared;
}

Structure brought_to_rest(const Structure& structure, const PhononSettings& settings, Progress& progress) {
  const Relaxed relaxed = relax_structure(structure, {.engine = settings.engine, .pressure = settings.pressure},
                                          host_with(settings.threads, settings.device, progress));
  if (relaxed.outcome != Outcome::converged) fail("the relaxation failed: {}", relaxed.cause);
  return relaxed.structure;
}

void warn_unless_at_rest(const Document& phonons, const PhononSite& site) {
  const double force = phonons.at("residual_force_ev_per_a");
  const double stress = phonons.at("residual_stress_gpa");
  const Resolution resolution = site.engine().resolution();
  if (force < std::max(0.02, 3 * resolution.force) && stress < std::max(0.5, 3 * resolution.stress)) return;
  site.progress.say(
      fmt::format("Warning: the structure is not at rest at {:g} GPa: forces reach {:.3f} eV/Å, and the stress is off "
                  "by {:.2f} GPa. "
                  "These are its phonons as it is; --relax relaxes it first.",
                  site.problem.settings.pressure(), force, stress));
}

struct Fall {
  Record record;
  Vec3 q;
};

/// The lowest other structure that the imaginary modes lead to.
std::optional<Fall> fall_from(const Record& record, const PhononStudy& study, const PhononSite& site) {
  std::vector<PhononStudy::Lead> leads = study.ways_down(record, site);
  JobQueue queue(site.executor);
  queue.trust_stage(1);
  for (PhononStudy::Lead& lead : leads) {
    lead.job.order.is_short = site.engine().is_cheap();
    lead.job.order.size = site.size_of_each(static_cast<int>(leads.size()));
    queue.submit(std::move(lead.job));
  }
  std::optional<Fall> lowest;
  for (int done = 0; const PhononStudy::Lead& lead : leads) {
    std::optional<Record> reached = queue.next([&] {
      site.progress.show(fmt::format("Relaxing along imaginary modes: {} of {} done", done, leads.size()));
      return site.is_interrupted.load();
    });
    ++done;
    if (!reached) fail("interrupted");
    // One that comes back may still be lower, if it was given unrelaxed or has another k mesh now.
    const bool has_returned = reached->space_group == study.supercell.crystal().group.number &&
                              reached->structure.size() == study.at_rest.structure.size();
    const double to_beat = lowest ? lowest->record.enthalpy : record.enthalpy;
    if (reached->status == Status::relaxed && !has_returned && reached->enthalpy < to_beat - same_enthalpy)
      lowest = {std::move(*reached), lead.q};
  }
  return lowest;
}

}  // namespace

void PhononSettings::declare(Settings& settings) {
  declare_engine(settings, engine);
  declare_pressure(settings, pressure);
  settings.add("relax", &relax, "Relax the atoms and the cell first.");
  settings.add("follow", &follow, "Relax along imaginary modes, again and again, to a structure that is stable.");
  method.declare(settings);
  declare_threads(settings, threads);
  declare_device(settings, device);
  farm.declare(settings);
}

void run_phonons(const Structure& structure, const PhononSettings& settings, Progress& progress,
                 const std::atomic<bool>& is_interrupted, const PhononListener& tell) {
  Record record;
  record.structure = settings.relax ? brought_to_rest(structure, settings, progress) : structure;
  record.structure.pinned.clear();
  PreparedSearch prepared = workshop_for(record.structure, settings);
  const Farm farm = open_farm(
      prepared, {[&](std::string_view line) { progress.say(line); }, [&] { return is_interrupted.load(); }}, {}, [] {});
  const PhononSite site{prepared.problem, 1,        *farm.executor, farm.sizes.stages[0],
                        farm.threads,     progress, is_interrupted};
  PhononMethod method = settings.method;
  Vec3 followed;
  for (int step = 0;; ++step) {
    const PhononStudy study = PhononStudy::of(record, method, site);
    Document phonons = study.describe(method.temperatures, prepared.problem.workshop.pressure);
    phonons["engine"] = prepared.engines[0].name;
    if (step == 0) warn_unless_at_rest(phonons, site);
    if (step > 0) phonons["reached_along"] = std::span(followed.data(), 3);
    tell(study.at_rest.structure, phonons);
    if (!settings.follow || study.verdict() == phonons::Verdict::stable || step == PhononSettings::most_steps_down)
      return;

    record.enthalpy = phonons.at("enthalpy_ev_per_atom");
    std::optional<Fall> fall = fall_from(record, study, site);
    if (!fall) return;
    if (!site.engine().is_cheap()) {
      progress.say(fmt::format("It falls by {:.4f} eV/atom, to {}.", record.enthalpy - fall->record.enthalpy,
                               group_label(fall->record.space_group)));
    }
    record = std::move(fall->record);
    followed = fall->q;
    // Repeats are of the cell in the file.
    if (!std::exchange(method.repeat, "").empty()) method.width = study.supercell.width();
  }
}

}  // namespace druse
