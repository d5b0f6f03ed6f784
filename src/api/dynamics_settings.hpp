#pragma once

#include "base/settings.hpp"
#include "crystal/structure.hpp"
#include "motion/dynamics/integrator.hpp"

namespace druse {

struct DynamicsSettings {
  Table engine;
  std::string repeat;
  std::int64_t steps = 10'000;
  std::optional<double> timestep;
  std::string ensemble;
  double temperature = 300;
  std::optional<double> final_temperature;
  std::string thermostat = "rescale";
  double thermostat_time = 100;
  std::optional<double> pressure;
  std::string cell = "flexible";
  double barostat_time = 1000;
  double bulk_modulus = 200;
  std::int64_t seed = 1;
  Path out;
  int frame_every = 0, energies_every = 0;
  int threads = 0;

  void declare(Settings& settings);

  /// The cell, as often as `repeat` says.
  [[nodiscard]] Structure repeated(const Structure& structure) const;

  [[nodiscard]] Integrator integrator_for(const Structure& structure) const;

  /// kT, in eV, for the step that ends at this number.
  [[nodiscard]] double thermal_energy_at(std::int64_t step) const;
};

}  // namespace druse
