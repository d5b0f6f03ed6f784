#include "api/dynamics/dynamics_settings.hpp"

#include <algorithm>

#include "api/one_structure.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "search/search_settings.hpp"

namespace druse {
namespace {

enum class Ensemble : std::uint8_t { nve, nvt, npt };

}  // namespace

void MolecularFiles::declare(Settings& settings) {
  settings.add("top", &top, "GROMACS's topology, for a `.gro` file.");
  settings.add("mdp", &mdp, "GROMACS's run parameters. Flags override them.");
  settings.add("ndx", &index, "An `.ndx` file, for groups beside the usual ones.");
  settings.add("restraints", &restraints,
               "A `.gro` file with the places of restrained atoms. By default where they start.");
  settings.add("on_cpu", &on_cpu,
               "Parts of a molecular run to keep off the device, for diagnosis: any of `nonbonded,bonded,pme,update`.");
}

bool MolecularFiles::are_for(const Path& structure_file) const {
  const bool is_gro = lowercase(structure_file.extension().string()) == ".gro";
  if (!is_gro && top.empty() && mdp.empty() && index.empty() && restraints.empty() && on_cpu.empty()) return false;
  if (!is_gro) fail("{}: GROMACS's files need the atoms in a .gro file", structure_file.string());
  if (top.empty() || mdp.empty())
    fail("{} needs its topology and its run parameters: --top topol.top --mdp md.mdp", structure_file.string());
  return true;
}

void DynamicsSettings::declare(Settings& settings) {
  declare_engine(settings, engine);
  settings.add("repeat", &repeat, "Make a supercell first, such as `4` or `4x4x2`.");
  settings.add("steps", &steps, "How many in all, by default 10,000. A larger number extends a run that has no ramp.")
      .range(1, 1e15)
      .free_on_resume();
  settings
      .add("timestep", &timestep,
           "In fs. By default from 0.4 with hydrogen to 2 with no element lighter than sulphur; for Car-Parrinello, by "
           "the orbitals' mass.")
      .range(1e-4, 100);
  settings.add("ensemble", &ensemble,
               "`nve`, `nvt` or `npt`. By default `npt` if a pressure is given, and else `nvt`.");
  settings
      .add("temperature", &temperature,
           "In K, by default 300. It turns a thermostat on; with `nve` it sets only the first velocities.")
      .range(0, 1e7);
  settings.add("final_temperature", &final_temperature, "Ramp to this in the course of the run.").range(0, 1e7);
  settings.add("thermostat", &thermostat, "`rescale` (stochastic, the default), `langevin` or `nose-hoover`.");
  settings.add("thermostat_time", &thermostat_time, "Its time constant in fs, by default 100, or 1000 for molecules.")
      .range(1e-3, 1e9);
  settings.add("pressure", &pressure, "In GPa.").range(-100, 1e5).measures(Quantity::pressure);
  settings.add("cell", &cell, "With `npt`: `flexible`, the default for crystals, or `isotropic`, for what may melt.");
  settings
      .add("barostat_time", &barostat_time,
           "Its time constant in fs, if the bulk modulus is right. By default 1000, or 5000 for molecules.")
      .range(1e-3, 1e9);
  settings
      .add("bulk_modulus", &bulk_modulus,
           "A guess in GPa, which sets only the barostat's pace. By default 200 and four times the pressure, or "
           "water's for molecules.")
      .range(1e-6, 1e6)
      .measures(Quantity::pressure);
  settings.add("method", &method, "With DFT: `born-oppenheimer` or `car-parrinello`.");
  settings
      .add("electron_mass", &electron_mass,
           "Car-Parrinello's, in atomic units. By default up to 400, as the gap and the atoms allow.")
      .range(1, 1e5);
  settings
      .add("mass_cutoff", &mass_cutoff,
           "The kinetic energy above which waves are heavier, in eV or with a unit. By default `2.5Ry`.")
      .range(7, 1e5)
      .measures(Quantity::energy);
  settings.add("electron_thermostat", &electron_thermostat,
               "Hold the orbitals near the kinetic energy that following the atoms takes.");
  settings.add("ground_state", &ground_state,
               "How the orbitals first get there: `conjugate-gradients`, the default, or `steepest-descent`.");
  settings.add("seed", &seed, "Of the random numbers, which also depend on the start. By default 1.").range(0, 9e15);
  settings
      .add("out", &out,
           "The run's folder. By default it is named after the cell and the temperature, or the `.mdp` file.")
      .free_on_resume();
  settings
      .add("frame_every", &frame_every,
           "Steps between frames of the trajectory. By default 1000, or 10 with a dear engine.")
      .range(1, 2e9)
      .free_on_resume();
  settings
      .add("energies_every", &energies_every,
           "Steps between rows of the table. By default 10, or 1 with a dear engine.")
      .range(1, 2e9)
      .free_on_resume();
  declare_threads(settings, threads);
  declare_device(settings, device);
}

bool DynamicsSettings::is_car_parrinello() const {
  constexpr std::array<std::string_view, 2> methods = {"born-oppenheimer", "car-parrinello"};
  if (index_of_choice(Table(method, "--method"), methods) == 1) return true;
  if (electron_mass || mass_cutoff || electron_thermostat || !ground_state.empty())
    fail("the flags for the orbitals' motion need --method car-parrinello");
  return false;
}

Structure DynamicsSettings::repeated(const Structure& structure) const {
  if (repeat.empty()) return structure;
  const Vec3 counts = repeat_counts(repeat);
  if (counts.prod() * structure.size() > most_atoms)
    fail("--repeat makes {:.0f} atoms, and the limit is {}", counts.prod() * structure.size(), most_atoms);
  return supercell(structure, counts.cast<int>().asDiagonal());
}

void DynamicsSettings::apply_to(DynamicsPlan& plan, const Thermostat& usual_thermostat,
                                const Barostat& usual_barostat) const {
  Integrator& integrator = plan.integrator;
  if (steps > 0) plan.steps = steps;
  if (seed) plan.seed = static_cast<std::uint64_t>(*seed);
  if (energies_every > 0) plan.energies_every = plan.table_every = energies_every;
  integrator.timestep = timestep.value_or(integrator.timestep);

  constexpr std::array<std::string_view, 3> ensembles = {"nve", "nvt", "npt"};
  const bool tunes_thermostat = final_temperature || !thermostat.empty() || thermostat_time;
  bool is_heated = !integrator.thermostats.empty() || temperature || tunes_thermostat || pressure;
  bool is_squeezed = integrator.barostat || pressure;
  if (!ensemble.empty()) {
    const auto chosen = choice_in<Ensemble>(Table(ensemble, "--ensemble"), ensembles);
    std::tie(is_heated, is_squeezed) = std::pair(chosen != Ensemble::nve, chosen == Ensemble::npt);
  }
  if (pressure && !is_squeezed) fail("--pressure needs a cell that can change; use --ensemble npt");
  if ((!cell.empty() || barostat_time || bulk_modulus) && !is_squeezed)
    fail("--cell, --barostat-time and --bulk-modulus need a barostat; give a --pressure");
  if (temperature && (plan.start_energy || !is_heated)) plan.start_energy = *temperature * units::boltzmann;
  if (tunes_thermostat && !is_heated) fail("a ramp or a thermostat needs --ensemble nvt or npt");
  if (is_heated) {
    apply_heat(plan, usual_thermostat);
  } else {
    integrator.thermostats.clear();
  }
  integrator.barostat = is_squeezed ? std::optional(integrator.barostat.value_or(usual_barostat)) : std::nullopt;
  if (integrator.barostat) apply_pressure(*integrator.barostat);
}

void DynamicsSettings::apply_heat(DynamicsPlan& plan, const Thermostat& usual) const {
  std::vector<Thermostat>& all = plan.integrator.thermostats;
  for (int group = all.empty() ? 0 : plan.groups; group < plan.groups; ++group) all.emplace_back(usual).group = group;
  for (Thermostat& one : all) {
    if (!thermostat.empty())
      one.kind = choice_in<Thermostat::Kind>(Table(thermostat, "--thermostat"), Thermostat::names);
    one.period = thermostat_time.value_or(one.period);
    if (temperature) one.first_energy = one.last_energy = *temperature * units::boltzmann;
    if (final_temperature) one.last_energy = *final_temperature * units::boltzmann;
    if (one.kind != Thermostat::Kind::nose_hoover) continue;
    if (std::min(one.first_energy, one.last_energy) == 0) fail("nose-hoover cannot hold 0 K; use --thermostat rescale");
    if (one.period < 5 * plan.integrator.timestep) fail("nose-hoover needs a --thermostat-time of at least five steps");
  }
}

void DynamicsSettings::apply_pressure(Barostat& barostat) const {
  constexpr std::array<std::string_view, 2> shapes = {"flexible", "isotropic"};
  if (pressure) barostat.pressure.setConstant(*pressure * units::gpa);
  if (bulk_modulus) barostat.compressibility.setConstant(1 / (*bulk_modulus * units::gpa));
  if (!cell.empty()) barostat.shape = choice_in<Barostat::Shape>(Table(cell, "--cell"), shapes);
  barostat.period = barostat_time.value_or(barostat.period);
}

Document DynamicsSettings::identity(const DynamicsPlan& plan) const {
  DynamicsSettings copy = *this;
  Settings declared;
  copy.declare(declared);
  Document identity = declared.binding_values();
  if (final_temperature) identity["number of steps, which its ramp depends on"] = plan.steps;
  return identity;
}

}  // namespace druse
