#include "api/dynamics/crystal_dynamics.hpp"

#include "api/one_structure.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "base/units.hpp"
#include "engines/dft/dft_engine.hpp"
#include "formats/structure_file.hpp"
#include "motion/car_parrinello/car_parrinello_system.hpp"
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
      is_cheap ? std::max(least_steps_between_checkpoints, atom_steps_between_checkpoints / structure.size()) : 0;
  // Solids stiffen by about four times the pressure.
  const double stiffness = (200 + 4 * std::max(settings.pressure.value_or(0), 0.0)) * units::gpa;
  settings.apply_to(plan, thermostat, {Vec3::Zero(), Vec3::Constant(1 / stiffness), 1000});
  if (plan.integrator.barostat && !structure.pinned.empty()) fail("pinned atoms need a fixed cell; use --ensemble nvt");
  return plan;
}

class Crystal : public DynamicsSubject {
 public:
  Crystal(DynamicalSystem& system, const Structure& structure, const DynamicsSettings& settings, int usual_frames)
      : system_(system),
        structure_(structure),
        frame_every_(settings.frame_every > 0 ? settings.frame_every : usual_frames),
        pressure_(settings.pressure.value_or(0)) {}

  DynamicalSystem& system() override { return system_; }
  [[nodiscard]] int atoms() const override { return structure_.size(); }

  [[nodiscard]] double mass() const override {
    double mass = 0;
    for (const Element element : structure_.elements) mass += element.mass();
    return mass;
  }

  [[nodiscard]] std::vector<std::string> file_names() const override { return {trajectory_name, last_name}; }

  [[nodiscard]] bool frame_needs_energy(std::int64_t step) const override { return is_due(step, frame_every_); }

  void write_frames(std::int64_t step, double /*time*/, DynamicsFiles& files) override {
    if (!is_due(step, frame_every_)) return;
    files.append(trajectory_name,
                 format_structure(Format::extxyz, structure_,
                                  {.name = fmt::format("step-{}", step),
                                   .enthalpy = system_.readings().potential + pressure_ * units::gpa * system_.volume(),
                                   .pressure_gpa = pressure_}));
  }

  void write_last(const Path& folder) override {
    write_text(folder / last_name, format_structure(Format::extxyz, structure_));
  }

 private:
  static constexpr const char* trajectory_name = "trajectory.extxyz";
  static constexpr const char* last_name = "last.extxyz";

  DynamicalSystem& system_;
  const Structure& structure_;
  int frame_every_;
  double pressure_;  ///< GPa
};

class CarParrinello final : public Crystal {
 public:
  CarParrinello(CarParrinelloSystem& system, const DynamicsSettings& settings, Progress& progress)
      : Crystal(system, system.structure(), settings, 50), system_(system), settings_(settings), progress_(progress) {}

  void after_drawing() override {
    system_.start([&](std::string_view status) { progress_.show(status); });
  }

  void adapt(DynamicsPlan& plan) override {
    Integrator& integrator = plan.integrator;
    integrator.timestep = settings_.timestep.value_or(system_.usual_timestep());
    progress_.say(
        fmt::format("Car-Parrinello has only Γ, and no smearing. The gap there is {:.2f} eV, the orbitals' mass {:g}, "
                    "and the step {:g} fs.",
                    system_.gap(), system_.electron_mass(), integrator.timestep));
    if (integrator.timestep > 2 * system_.usual_timestep())
      progress_.say(fmt::format("That step may be too long for the orbitals; the usual one is {:g} fs.",
                                system_.usual_timestep()));
    if (!settings_.electron_thermostat) return;
    if (integrator.thermostats.empty()) fail("--electron-thermostat needs one for the atoms too; use --ensemble nvt");
    // Twice what following the atoms takes (Blöchl and Parrinello, Phys. Rev. B 45, 9413).
    const Thermostat atoms = integrator.thermostats[0];
    if (std::min(atoms.first_energy, atoms.last_energy) == 0) fail("--electron-thermostat cannot hold 0 K");
    integrator.thermostats.push_back(
        {Thermostat::Kind::nose_hoover, 40 * system_.usual_timestep(), 2 * system_.following_energy(atoms.first_energy),
         2 * system_.following_energy(atoms.last_energy), CarParrinelloSystem::electron_group});
  }

  [[nodiscard]] Columns columns() const override {
    return {{"orbitals_kinetic_ev", system_.readings().fictitious}, {"gap_ev", system_.gap()}};
  }

 private:
  CarParrinelloSystem& system_;
  const DynamicsSettings& settings_;
  Progress& progress_;
};

ElectronSettings electron_settings(const DynamicsSettings& settings) {
  constexpr std::array<std::string_view, 2> ways = {"conjugate-gradients", "steepest-descent"};
  ElectronSettings electrons{.mass = settings.electron_mass, .has_thermostat = settings.electron_thermostat};
  if (settings.mass_cutoff) electrons.mass_cutoff = *settings.mass_cutoff / units::hartree;
  if (!settings.ground_state.empty())
    electrons.descending = choice_in<Descending>(Table(settings.ground_state, "--ground-state"), ways);
  return electrons;
}

}  // namespace

DynamicsResult run_crystal_dynamics(const Structure& cell, const DynamicsSettings& settings, Progress& progress) {
  const Structure start = settings.repeated(cell);
  const std::string formula = start.composition().formula();
  const LoadedEngine loaded =
      runnable_engine(settings.engine, {start.composition(), settings.pressure.value_or(0) * units::gpa, &start});
  const auto engine = loaded.prototype->clone();
  Host host = host_with(settings.threads, settings.device, progress);
  host.report = {};
  engine->attach(host);

  DynamicsPlan plan = plan_for(start, engine->is_cheap(), settings);
  Document identity = settings.identity(plan);
  const auto bytes = packed(start);
  identity["start"] = content_hash(std::string(bytes.begin(), bytes.end()));
  identity["engine"] = loaded.identity;
  const Path folder =
      settings.out.empty()
          ? Path(fmt::format("druse-md-{}-{}K", formula, settings.temperature.value_or(room_temperature)))
          : settings.out;
  progress.say(fmt::format("Dynamics of {} with {}. Results go to {}.", formula, loaded.name, folder.string()));
  const auto run = [&](DynamicsSubject& subject) {
    DynamicsResult result = run_dynamics(subject, plan, folder, identity, progress);
    result.fpga = accounts_of(host.device);
    return result;
  };
  if (!settings.is_car_parrinello()) {
    EngineSystem system(*engine, start);
    Crystal crystal(system, system.structure(), settings, engine->is_cheap() ? 1000 : 10);
    return run(crystal);
  }
  const auto* dft = dynamic_cast<const DftEngine*>(engine.get());
  if (dft == nullptr) fail("--method car-parrinello needs Druse's own DFT, not {}", loaded.name);
  if (plan.integrator.barostat)
    fail("Car-Parrinello needs a fixed cell; use --ensemble nvt, or --method born-oppenheimer");
  dft->check(start.composition());
  if (settings.energies_every == 0) plan.energies_every = plan.table_every = 10;
  Team team(thread_count(settings.threads));
  CarParrinelloSystem system(dft->method(), start, electron_settings(settings), team, host.device);
  CarParrinello crystal(system, settings, progress);
  return run(crystal);
}

}  // namespace druse
