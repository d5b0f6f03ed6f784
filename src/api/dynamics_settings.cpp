#include "api/dynamics_settings.hpp"

#include <algorithm>

#include "api/one_structure.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "search/search_settings.hpp"

namespace druse {
namespace {

enum class Ensemble : std::uint8_t { nve, nvt, npt };

/// The fastest vibration's period goes as the root of the lightest mass.
double usual_timestep(const Structure& structure) {
  const double lightest = std::ranges::min(structure.composition().elements(), {}, &Element::mass).mass();
  return std::min(2.0, std::round(3.5 * std::sqrt(lightest)) / 10);
}

}  // namespace

void DynamicsSettings::declare(Settings& settings) {
  declare_engine(settings, engine);
  settings.add("repeat", &repeat, "Make a supercell first, such as `4` or `4x4x2`.");
  settings.add("steps", &steps, "How many in all. A larger number extends a run that has no ramp.")
      .range(1, 1e15)
      .free_on_resume();
  settings
      .add("timestep", &timestep, "In fs. By default from 0.4 with hydrogen to 2 with no element lighter than sulphur.")
      .range(1e-4, 100);
  settings.add("ensemble", &ensemble,
               "`nve`, `nvt` or `npt`. By default `npt` if a pressure is given, and else `nvt`.");
  settings.add("temperature", &temperature, "In K. With `nve`, it sets only the first velocities.").range(0, 1e7);
  settings.add("final_temperature", &final_temperature, "Ramp to this in the course of the run.").range(0, 1e7);
  settings.add("thermostat", &thermostat, "`rescale` (stochastic), `langevin` or `nose-hoover`.");
  settings.add("thermostat_time", &thermostat_time, "Its time constant, in fs.").range(1e-3, 1e9);
  settings.add("pressure", &pressure, "In GPa.").range(-100, 1e5).measures(Quantity::pressure);
  settings.add("cell", &cell, "With `npt`: `flexible`, for crystals, or `isotropic`, for what may melt.");
  settings.add("barostat_time", &barostat_time, "Its time constant, in fs, if the bulk modulus is right.")
      .range(1e-3, 1e9);
  settings.add("bulk_modulus", &bulk_modulus, "A guess at zero pressure, in GPa. It sets only the barostat's pace.")
      .range(1e-6, 1e6)
      .measures(Quantity::pressure);
  declare_seed(settings, seed);
  settings.add("out", &out, "The run's folder. By default it is named after the cell and the temperature.")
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
}

Structure DynamicsSettings::repeated(const Structure& structure) const {
  if (repeat.empty()) return structure;
  const Words words = split(repeat, "xX,* ");
  Vec3 counts = Vec3::Zero();
  for (int axis = 0; axis < 3 && (words.size() == 1 || words.size() == 3); ++axis)
    counts[axis] = static_cast<double>(parse_integer(words[words.size() == 1 ? 0 : axis]).value_or(0));
  if (counts.minCoeff() < 1)
    fail("--repeat: expected one or three whole numbers, as in 4x4x2, found '{}'", excerpt(repeat));
  if (counts.prod() * structure.size() > most_atoms)
    fail("--repeat makes {:.0f} atoms, and the limit is {}", counts.prod() * structure.size(), most_atoms);
  return supercell(structure, counts.cast<int>().asDiagonal());
}

Integrator DynamicsSettings::integrator_for(const Structure& structure) const {
  constexpr std::array<std::string_view, 3> ensembles = {"nve", "nvt", "npt"};
  constexpr std::array<std::string_view, 2> cells = {"flexible", "isotropic"};
  const std::string usual = pressure ? "npt" : "nvt";
  const auto chosen = choice_in<Ensemble>(Table(ensemble.empty() ? usual : ensemble, "--ensemble"), ensembles);
  if (pressure && chosen != Ensemble::npt) fail("--pressure needs a cell that can change; use --ensemble npt");
  if (final_temperature && chosen == Ensemble::nve) fail("--final-temperature needs a thermostat; use --ensemble nvt");
  Integrator integrator{timestep.value_or(usual_timestep(structure))};
  if (chosen == Ensemble::nve) return integrator;
  const auto kind = choice_in<Thermostat::Kind>(Table(thermostat, "--thermostat"), Thermostat::names);
  if (kind == Thermostat::Kind::nose_hoover && std::min(temperature, final_temperature.value_or(temperature)) == 0)
    fail("nose-hoover cannot hold 0 K; use --thermostat rescale");
  if (kind == Thermostat::Kind::nose_hoover && thermostat_time < 10 * integrator.timestep)
    fail("nose-hoover needs a --thermostat-time of at least ten steps");
  integrator.thermostat = {kind, thermostat_time};
  if (chosen == Ensemble::nvt) return integrator;
  if (!structure.pinned.empty()) fail("pinned atoms need a fixed cell; use --ensemble nvt");
  // Solids stiffen by about four times the pressure.
  const double stiffness = bulk_modulus + 4 * std::max(pressure.value_or(0), 0.0);
  integrator.barostat = {pressure.value_or(0) * units::gpa, 1 / (stiffness * units::gpa), barostat_time,
                         index_of_choice(Table(cell, "--cell"), cells) == 0};
  return integrator;
}

double DynamicsSettings::thermal_energy_at(std::int64_t step) const {
  return units::boltzmann * std::lerp(temperature, final_temperature.value_or(temperature),
                                      static_cast<double>(step) / static_cast<double>(steps));
}

}  // namespace druse
