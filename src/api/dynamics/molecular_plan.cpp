#include "api/dynamics/molecular_plan.hpp"

#include "base/units.hpp"

namespace druse {
namespace {

using molecular::RunParameters;

constexpr int molecular_atom_steps_between_checkpoints = 200'000'000;
constexpr double water_compressibility = 4.5e-5;  // 1/bar

std::vector<Thermostat> thermostats_of(const RunParameters& run) {
  using enum Thermostat::Kind;
  const auto kind = run.task == RunParameters::Task::stochastic_dynamics
                        ? langevin
                        : std::array{rescale, rescale, nose_hoover, berendsen}[static_cast<int>(run.heating)];
  std::vector<Thermostat> thermostats;
  for (int group = 0; group < std::ssize(run.baths); ++group) {
    const RunParameters::Bath& bath = run.baths[group];
    if (bath.period < 0 || (bath.period == 0 && kind != rescale)) continue;
    // For Nosé and Hoover, tau-t is the period of the temperature's swings.
    const double period = bath.period * units::ps / (kind == nose_hoover ? 2 * std::numbers::pi : 1);
    const double energy = bath.temperature * units::boltzmann;
    thermostats.push_back({kind, std::max(period, 1e-6), energy, energy, group});
  }
  return thermostats;
}

Barostat barostat_of(const RunParameters& run) {
  const auto by_axis = [](const std::array<double, 2>& values) { return Vec3(values[0], values[0], values[1]); };
  return {by_axis(run.pressure) * units::bar, by_axis(run.compressibility) / units::bar,
          run.squeezing_period * units::ps,
          run.is_semi_isotropic ? Barostat::Shape::semi_isotropic : Barostat::Shape::isotropic,
          static_cast<Barostat::Kind>(static_cast<int>(run.squeezing) - 1)};
}

/// What was given, or else up to 100, but no more than leaves so many updates in a period.
int coupling_interval(int given, double period, double timestep, double updates) {
  const int most = static_cast<int>(std::clamp(period / timestep / updates, 1.0, 1e6));
  return given > 0 ? given : std::min(most, 100);
}

}  // namespace

DynamicsPlan molecular_plan(const MolecularInput& input, const DynamicsSettings& settings) {
  const RunParameters& run = input.run;
  DynamicsPlan plan{{run.timestep * units::ps, thermostats_of(run)}, run.steps};
  Integrator& integrator = plan.integrator;
  integrator.is_leap_frog = true;
  if (run.squeezing != RunParameters::Squeezing::none) integrator.barostat = barostat_of(run);
  if (run.start_temperature || (settings.temperature && input.model.start.velocities.empty()))
    plan.start_energy = run.start_temperature.value_or(0) * units::boltzmann;
  plan.groups = std::max(1, static_cast<int>(run.baths.size()));
  plan.seed = run.seed.value_or(1);
  plan.energies_every = run.energies_every;
  plan.table_every = run.table_every;
  plan.checkpoint_every = padded(molecular_atom_steps_between_checkpoints / input.model.topology.atoms, 100);
  plan.first_time = run.first_time + static_cast<double>(run.first_step) * run.timestep;
  settings.apply_to(plan, {.period = units::ps, .first_energy = run.start_temperature.value_or(300) * units::boltzmann},
                    {Vec3::Constant(units::bar), Vec3::Constant(water_compressibility / units::bar), 5 * units::ps,
                     Barostat::Shape::isotropic});

  integrator.thermostat_every = run.heating_every > 0 ? run.heating_every : 100;
  for (const Thermostat& thermostat : integrator.thermostats) {
    // A chain is not stable with fewer updates, whatever the file says.
    const bool is_chain = thermostat.kind == Thermostat::Kind::nose_hoover;
    integrator.thermostat_every =
        std::min(integrator.thermostat_every,
                 coupling_interval(is_chain ? 0 : run.heating_every, thermostat.period, integrator.timestep, 5));
  }
  if (!integrator.barostat) return plan;
  integrator.barostat_every =
      coupling_interval(run.squeezing_every, integrator.barostat->period, integrator.timestep, 25);
  if (integrator.barostat->shape == Barostat::Shape::flexible) fail("molecules need --cell isotropic");
  if (integrator.barostat->kind == Barostat::Kind::rescale && integrator.thermostats.empty())
    fail("pcoupl = C-rescale needs a temperature; set tcoupl too");
  return plan;
}

molecular::MotionSettings motion_settings(const RunParameters& run, const DynamicsPlan& plan,
                                          const molecular::Groups& groups) {
  molecular::MotionSettings motion{plan.integrator.timestep / units::ps, run.lincs, run.tolerance, run.fixed_lists};
  for (const Thermostat& thermostat : plan.integrator.thermostats)
    motion.bath_temperature =
        std::max(motion.bath_temperature, std::min(thermostat.first_energy, thermostat.last_energy) / units::boltzmann);
  std::vector<std::string> baths(plan.groups, "System");
  std::ranges::transform(run.baths, baths.begin(), &RunParameters::Bath::group);
  motion.baths = {groups.division(baths, "tc-grps"), plan.groups};
  if (const auto left = std::ranges::count(motion.baths.of_atoms, plan.groups); left > 0)
    fail("tc-grps: {} atoms are in none of the groups", left);
  const auto resting = run.resting_groups.empty() ? std::vector<std::string>{"System"} : run.resting_groups;
  motion.resting = {groups.division(resting, "comm-grps"), static_cast<int>(resting.size())};
  motion.resting_every = run.resting_every;
  return motion;
}

}  // namespace druse
