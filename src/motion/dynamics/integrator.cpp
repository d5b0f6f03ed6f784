#include "motion/dynamics/integrator.hpp"

namespace druse {

void Integrator::step(DynamicalSystem& system, double thermal_energy, Random& random) {
  const auto thermalise = [&] {
    if (!thermostat) return;
    supplied -= system.kinetic_energy();
    thermostat->act(system, timestep / 2, thermal_energy, random);
    supplied += system.kinetic_energy();
  };
  thermalise();
  const double volume = system.volume();
  const Mat3 before = barostat ? system.pressure_tensor() : Mat3::Zero();
  const Mat3 stretch =
      barostat ? barostat->stretch_for(before, volume, timestep, thermal_energy, random) : Mat3::Identity();
  system.kick(timestep / 2);
  system.drift(timestep);
  if (barostat) system.stretch(stretch);
  system.update_forces();
  system.kick(timestep / 2);
  if (barostat) {
    // dE = -V P : d(strain), by the trapezium rule.
    const Mat3 strain = stretch - Mat3::Identity();
    const Mat3 mean = (volume * before + system.volume() * system.pressure_tensor()) / 2;
    supplied -= mean.cwiseProduct(strain - strain * strain / 2).sum();
  }
  thermalise();
}

Document Integrator::checkpoint() const {
  return {{"supplied", supplied}, {"chain", thermostat.value_or(Thermostat()).chain}};
}

void Integrator::restore(const Document& checkpoint) {
  supplied = checkpoint.at("supplied");
  if (thermostat) thermostat->chain = checkpoint.at("chain");
}

}  // namespace druse
