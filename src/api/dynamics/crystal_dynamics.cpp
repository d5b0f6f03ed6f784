#include "api/dynamics/crystal_dynamics.hpp"

#include "api/one_structure.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "formats/structure_file.hpp"
#include "motion/dynamics/engine_system.hpp"
#include "store/record.hpp"

namespace druse {
namespace {

constexpr double room_temperature = 300;

/// Checkpoints of a cheap engine go by steps and not by the clock, since each has an effect on the last bits.
constexpr int atom_steps_between_checkpoints = 2'000'000;
constexpr int least_steps_between_checkpoints = 100;

/// The fastest vibration's period goes as the root of the lightest mass.
double usual_timestep(const Structure& structure) {
  const double lightest = std::ranges::min(structure.composition().elements(), {}, &Element::mass).mass();
  return std::min(2.0, std::round(3.5 * std::sqrt(lightest)) / 10);
}

DynamicsPlan plan_for(const Structure& structure, bool is_cheap, const DynamicsSettings& settings) {
  const Thermostat thermostat{.first_energy = room_temperature * units::boltzmann};
  DynamicsPlan plan{{usual_timestep(structure), {thermostat}}, 10'000, thermostat.first_energy};
  plan.energies_every = plan.table_every = is_cheap ? 10 : 1;
  plan.checkpoint_every =
      is_cheap ? std::max(least_steps_between_checkpoints, atom_steps_between_checkpoints / structure.size()) : 1;
  // Solids stiffen by about four times the pressure.
  const double stiffness = (200 + 4 * std::max(settings.pressure.value_or(0), 0.0)) * units::gpa;
  settings.apply_to(plan, thermostat, {Vec3::Zero(), Vec3::Constant(1 / stiffness), 1000});
  if (plan.integrator.barostat && !structure.pinned.empty()) fail("pinned atoms need a fixed cell; use --ensemble nvt");
  return plan;
}

class Crystal final : public DynamicsSubject {
 public:
  Crystal(EngineSystem& system, int frame_every) : system_(system), frame_every_(frame_every) {}

  DynamicalSystem& system() override { return system_; }
  [[nodiscard]] int atoms() const override { return system_.structure().size(); }

  [[nodiscard]] double mass() const override {
    double mass = 0;
    for (const Element element : system_.structure().elements) mass += element.mass();
    return mass;
  }

  [[nodiscard]] std::vector<std::string> file_names() const override { return {trajectory_name, last_name}; }

  void write_frames(std::int64_t step, double /*time*/, DynamicsFiles& files) override {
    if (!is_due(step, frame_every_)) return;
    files.append(trajectory_name,
                 format_structure(Format::extxyz, system_.structure(),
                                  {.name = fmt::format("step-{}", step), .enthalpy = system_.readings().potential}));
  }

  void write_last(const Path& folder) override {
    write_text(folder / last_name, format_structure(Format::extxyz, system_.structure()));
  }

 private:
  static constexpr const char* trajectory_name = "trajectory.extxyz";
  static constexpr const char* last_name = "last.extxyz";

  EngineSystem& system_;
  int frame_every_;
};

}  // namespace

DynamicsResult run_crystal_dynamics(const Structure& cell, const DynamicsSettings& settings, Progress& progress) {
  const Structure start = settings.repeated(cell);
  const std::string formula = start.composition().formula();
  const LoadedEngine loaded =
      runnable_engine(settings.engine, {start.composition(), settings.pressure.value_or(0) * units::gpa, &start});
  const auto engine = loaded.prototype->clone();
  Host host = host_with(settings.threads, progress);
  host.report = {};
  engine->attach(host);

  const DynamicsPlan plan = plan_for(start, engine->is_cheap(), settings);
  Document identity = settings.identity(plan);
  const auto bytes = packed(start);
  identity["structure"] = content_hash(std::string(bytes.begin(), bytes.end()));
  identity["engine"] = loaded.identity;
  const Path folder = settings.out.empty()
                          ? Path(fmt::format("druse-md-{}-{}K", formula, settings.temperature.value_or(room_temperature)))
                          : settings.out;
  EngineSystem system(*engine, start);
  const int usual_frames = engine->is_cheap() ? 1000 : 10;
  Crystal crystal(system, settings.frame_every > 0 ? settings.frame_every : usual_frames);
  progress.say(fmt::format("Dynamics of {} with {}. Results go to {}.", formula, loaded.name, folder.string()));
  return run_dynamics(crystal, plan, folder, identity, progress);
}

}  // namespace druse
