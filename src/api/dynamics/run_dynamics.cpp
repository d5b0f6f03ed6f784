#include "api/dynamics/run_dynamics.hpp"

#include "base/text.hpp"
#include "base/units.hpp"

namespace druse {
namespace {

constexpr int steps_worth_keeping = 100;   // of a run that fails
constexpr double share_for_saving = 0.01;  // of the time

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

class DynamicsRun {
 public:
  DynamicsRun(DynamicsSubject& subject, DynamicsPlan plan, DynamicsFiles& files, Progress& progress)
      : subject_(subject), system_(subject.system()), plan_(std::move(plan)), files_(files), progress_(progress) {}

  DynamicsResult run() {
    try {
      files_.saved_state().is_null() ? begin() : resume();
      const std::int64_t first = step_;
      const Stopwatch clock;
      while (step_ < plan_.steps) {
        Random random = Random(plan_.seed).stream(++step_);
        plan_.integrator.step(system_, step_, static_cast<double>(step_) / static_cast<double>(plan_.steps),
                              is_measured() || subject_.frame_needs_energy(step_) ? Detail::energy : Detail::forces,
                              random);
        observe();
      }
      return {files_.folder(),
              subject_.atoms(),
              plan_.integrator.timestep,
              step_ - first,
              clock.seconds(),
              means_.temperature,
              means_.pressure,
              means_.volume,
              1000 * subject_.mass() / means_.volume / units::gram_per_cm3,
              means_.slope() / subject_.atoms()};
    } catch (const Error& error) {
      if (step_ < steps_worth_keeping) files_.abandon();
      fail("step {}: {}", step_, error.what());
    }
  }

 private:
  [[nodiscard]] double time() const {
    return plan_.first_time + plan_.integrator.timestep / units::ps * static_cast<double>(step_);
  }
  [[nodiscard]] bool has_row() const { return is_due(step_, plan_.table_every) || step_ == 0 || step_ == plan_.steps; }
  [[nodiscard]] bool is_measured() const { return has_row() || is_due(step_, plan_.energies_every); }

  void begin() {
    Random random = Random(plan_.seed).stream(0);
    if (plan_.start_energy) {
      for (int group = 0; group < plan_.groups; ++group) draw_velocities(system_, group, *plan_.start_energy, random);
      subject_.after_drawing();
    }
    subject_.adapt(plan_);
    system_.update_forces(Detail::energy);
    observe();
  }

  void resume() {
    const Document& state = files_.saved_state();
    step_ = state.at("step");
    means_ = state.at("means");
    system_.restore(state.at("system"));
    subject_.adapt(plan_);
    plan_.integrator.restore(state.at("integrator"));
    progress_.say(step_ < plan_.steps
                      ? fmt::format("Resuming from step {}.", step_)
                      : fmt::format("The run is at step {} already; a larger --steps extends it.", step_));
  }

  void observe() {
    if (is_measured()) record_energies();
    subject_.write_frames(step_, time(), files_);
    const bool is_time = plan_.checkpoint_every == 0 && since_saved_.seconds() > saving_seconds_ / share_for_saving;
    if (!is_time && !is_due(step_, plan_.checkpoint_every) && step_ < plan_.steps) return;
    since_saved_.restart();
    files_.save({{"step", step_},
                 {"means", means_},
                 {"system", system_.checkpoint()},
                 {"integrator", plan_.integrator.checkpoint()}});
    saving_seconds_ = since_saved_.seconds();
  }

  void write_heading() {
    std::string heading =
        "step\ttime_ps\ttemperature_k\tpotential_ev\tkinetic_ev\tconserved_ev\tpressure_gpa\tvolume_a3";
    for (const auto& column : subject_.columns()) heading += '\t' + column.first;
    files_.append(DynamicsFiles::energies_name, heading + '\n');
  }

  void record_energies() {
    const Readings readings = system_.readings();
    const Averages now{.time = time(),
                       .temperature = 2 * readings.kinetic / (readings.freedoms * units::boltzmann),
                       .pressure = readings.pressure.trace() / 3 / units::gpa,
                       .volume = system_.volume(),
                       .conserved = plan_.integrator.conserved_energy(readings)};
    means_.add(now);
    if (has_row()) {
      if (files_.is_empty(DynamicsFiles::energies_name)) write_heading();
      std::string row =
          fmt::format("{}\t{:.10g}\t{:.3f}\t{:.7f}\t{:.7f}\t{:.7f}\t{:.6f}\t{:.4f}", step_, now.time, now.temperature,
                      readings.potential, readings.kinetic, now.conserved, now.pressure, now.volume);
      for (const auto& column : subject_.columns()) row += fmt::format("\t{:.9g}", column.second);
      files_.append(DynamicsFiles::energies_name, row + '\n');
    }
    if (since_shown_.seconds() < 0.2) return;
    since_shown_.restart();
    files_.flush();
    progress_.show(fmt::format("step {} of {}  {:.3f} ps  {:.0f} K  {:.3f} GPa", step_, plan_.steps, now.time,
                               now.temperature, now.pressure));
  }

  DynamicsSubject& subject_;
  DynamicalSystem& system_;
  DynamicsPlan plan_;
  DynamicsFiles& files_;
  Progress& progress_;
  std::int64_t step_ = 0;
  Averages means_;
  Stopwatch since_shown_, since_saved_;
  double saving_seconds_ = 0;
};

}  // namespace

DynamicsResult run_dynamics(DynamicsSubject& subject, DynamicsPlan plan, const Path& folder, Document identity,
                            Progress& progress) {
  // Runs that follow one another, each from the last one's end, must not get the same noise.
  plan.seed ^= std::stoull(content_hash(identity.at("start").dump()), nullptr, 16);
  DynamicsFiles files(folder, std::move(identity), subject.file_names());
  const DynamicsResult result = DynamicsRun(subject, std::move(plan), files, progress).run();
  subject.write_last(folder);
  return result;
}

}  // namespace druse
