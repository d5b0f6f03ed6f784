#include "api/run_dynamics.hpp"

#include "api/dynamics_files.hpp"
#include "api/one_structure.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "formats/structure_file.hpp"
#include "motion/dynamics/engine_system.hpp"
#include "store/record.hpp"

namespace druse {
namespace {

/// Checkpoints of a cheap engine go by steps and not by the clock, since each has an effect on the last bits.
constexpr std::int64_t atom_steps_between_checkpoints = 2'000'000;
constexpr std::int64_t least_steps_between_checkpoints = 100;

/// Running means, and the slope of a straight line through the conserved energy.
struct Averages {
  double count = 0;
  double time = 0, temperature = 0, pressure = 0, volume = 0, conserved = 0;
  double time_variation = 0, covariation = 0;

  void add(const Averages& now) {
    count += 1;
    const double later = now.time - time;
    for (const auto mean :
         {&Averages::time, &Averages::temperature, &Averages::pressure, &Averages::volume, &Averages::conserved})
      this->*mean += (now.*mean - this->*mean) / count;
    time_variation += later * (now.time - time);
    covariation += later * (now.conserved - conserved);
  }

  [[nodiscard]] double slope() const { return time_variation > 0 ? covariation / time_variation : 0; }

  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Averages, count, time, temperature, pressure, volume, conserved, time_variation,
                                 covariation)
};

Document identity_of_run(DynamicsSettings settings, const Structure& structure, const LoadedEngine& engine) {
  Settings declared;
  settings.declare(declared);
  Document identity = declared.binding_values();
  const auto bytes = packed(structure);
  identity["structure"] = content_hash(std::string(bytes.begin(), bytes.end()));
  identity["engine"] = engine.identity;
  if (settings.final_temperature) identity["number of steps, which its ramp depends on"] = settings.steps;
  return identity;
}

class DynamicsRun {
 public:
  DynamicsRun(const DynamicsSettings& settings, const Structure& start, const LoadedEngine& loaded, const Path& folder,
              Progress& progress)
      : settings_(settings),
        progress_(progress),
        engine_(loaded.prototype->clone()),
        system_(*engine_, start),
        integrator_(settings.integrator_for(start)),
        files_(folder, identity_of_run(settings, start, loaded)) {
    Host host = host_with(settings.threads, progress);
    host.report = {};
    engine_->attach(host);
  }

  DynamicsResult run() {
    try {
      files_.saved_state().is_null() ? begin() : resume();
      const std::int64_t first = step_;
      const Stopwatch clock;
      while (step_ < settings_.steps) {
        Random random = Random(settings_.seed).stream(++step_);
        integrator_.step(system_, settings_.thermal_energy_at(step_), random);
        observe();
      }
      return {{},
              system_.structure(),
              integrator_.timestep,
              step_ - first,
              clock.seconds(),
              means_.temperature,
              means_.pressure,
              means_.volume,
              means_.slope() / system_.structure().size()};
    } catch (const Error& error) {
      fail("step {}: {}", step_, error.what());
    }
  }

 private:
  void begin() {
    Random random = Random(settings_.seed).stream(0);
    const double thermal_energy = settings_.thermal_energy_at(0);
    system_.mix_velocities(0, thermal_energy, random);
    if (thermal_energy > 0)
      system_.scale_velocities(
          std::sqrt(system_.degrees_of_freedom() * thermal_energy / (2 * system_.kinetic_energy())));
    system_.update_forces();
    files_.energies
        << "step\ttime_ps\ttemperature_k\tpotential_ev\tkinetic_ev\tconserved_ev\tpressure_gpa\tvolume_a3\n";
    observe();
  }

  void resume() {
    const Document& state = files_.saved_state();
    step_ = state.at("step");
    means_ = state.at("means");
    system_.restore(state.at("system"));
    integrator_.restore(state.at("integrator"));
    progress_.say(fmt::format("Resuming from step {}.", step_));
  }

  void observe() {
    const bool is_cheap = engine_->is_cheap();
    const auto is_due = [&](std::int64_t given, std::int64_t if_cheap, std::int64_t if_dear) {
      const std::int64_t usual = is_cheap ? if_cheap : if_dear;
      return step_ % (given > 0 ? given : usual) == 0;
    };
    const Structure& structure = system_.structure();
    const bool is_last = step_ == settings_.steps;
    if (is_due(settings_.energies_every, 10, 1) || is_last) record_energies();
    if (is_due(settings_.frame_every, 1000, 10)) {
      files_.trajectory << format_structure(
          Format::extxyz, structure, {.name = fmt::format("step-{}", step_), .enthalpy = system_.potential_energy()});
    }
    if (is_due(0, std::max(least_steps_between_checkpoints, atom_steps_between_checkpoints / structure.size()), 1) ||
        is_last) {
      files_.save({{"step", step_},
                   {"means", means_},
                   {"system", system_.checkpoint()},
                   {"integrator", integrator_.checkpoint()}});
    }
  }

  void record_energies() {
    const double kinetic = system_.kinetic_energy();
    const Averages now{.time = 1e-3 * integrator_.timestep * static_cast<double>(step_),
                       .temperature = 2 * kinetic / (system_.degrees_of_freedom() * units::boltzmann),
                       .pressure = system_.pressure_tensor().trace() / 3 / units::gpa,
                       .volume = system_.volume(),
                       .conserved = integrator_.conserved_energy(system_)};
    means_.add(now);
    files_.energies << fmt::format("{}\t{:.10g}\t{:.3f}\t{:.7f}\t{:.7f}\t{:.7f}\t{:.5f}\t{:.4f}\n", step_, now.time,
                                   now.temperature, system_.potential_energy(), kinetic, now.conserved, now.pressure,
                                   now.volume);
    if (since_shown_.seconds() < 0.2) return;
    since_shown_.restart();
    progress_.show(fmt::format("step {} of {}  {:.3f} ps  {:.0f} K  {:.2f} GPa", step_, settings_.steps, now.time,
                               now.temperature, now.pressure));
  }

  const DynamicsSettings& settings_;
  Progress& progress_;
  std::unique_ptr<Engine> engine_;
  EngineSystem system_;
  Integrator integrator_;
  DynamicsFiles files_;
  std::int64_t step_ = 0;
  Averages means_;
  Stopwatch since_shown_;
};

}  // namespace

DynamicsResult run_dynamics(const Structure& cell, const DynamicsSettings& settings, Progress& progress) {
  const Structure start = settings.repeated(cell);
  const std::string formula = start.composition().formula();
  const LoadedEngine loaded =
      runnable_engine(settings.engine, {start.composition(), settings.pressure.value_or(0) * units::gpa, &start});
  const Path folder =
      settings.out.empty() ? Path(fmt::format("druse-md-{}-{}K", formula, settings.temperature)) : settings.out;
  DynamicsRun run(settings, start, loaded, folder, progress);
  progress.say(fmt::format("Dynamics of {} with {}. Results go to {}.", formula, loaded.name, folder.string()));
  DynamicsResult result = run.run();
  result.folder = folder;
  write_text(folder / DynamicsFiles::last_name, format_structure(Format::extxyz, result.last));
  return result;
}

}  // namespace druse
