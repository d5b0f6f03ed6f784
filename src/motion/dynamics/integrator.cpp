#include "motion/dynamics/integrator.hpp"

namespace druse {

void Integrator::step(DynamicalSystem& system, std::int64_t number, double progress, Detail wanted, Random& random) {
  const bool is_langevin = !thermostats.empty() && thermostats[0].kind == Thermostat::Kind::langevin;
  const auto thermalise = [&](double time) {
    const int every = is_langevin ? 1 : thermostat_every;
    if ((number - 1) % every != 0) return;
    for (Thermostat& thermostat : thermostats) supplied += thermostat.act(system, every * time, progress, random);
  };
  const double share = is_leap_frog ? timestep : timestep / 2;
  const bool splits_drift = is_leap_frog && is_langevin;
  if (!splits_drift) thermalise(share);

  const bool stretches = barostat && (number - 1) % barostat_every == 0;
  const double volume = system.volume();
  const Mat3 before = stretches ? system.readings().pressure : Mat3::Zero();
  Mat3 strain = Mat3::Zero();
  if (stretches) {
    const double thermal_energy = thermostats.empty() ? 0 : thermostats[0].thermal_energy(progress);
    strain =
        barostat->stretch_for(before, volume, barostat_every * timestep, thermal_energy, random) - Mat3::Identity();
  }
  system.kick(share);
  if (splits_drift) {
    system.drift(timestep / 2);
    thermalise(timestep);
  }
  system.drift(splits_drift ? timestep / 2 : timestep);
  if (stretches) system.stretch(Mat3::Identity() + strain);
  const bool needs_pressure = stretches || (barostat && number % barostat_every == 0);
  system.update_forces(std::max(wanted, needs_pressure ? Detail::pressure : Detail::forces));
  if (!is_leap_frog) {
    system.kick(share);
    system.constrain_velocities();
  }
  if (stretches) {
    // dE = -V P : d(strain), by the trapezium rule.
    const Mat3 mean = (volume * before + system.volume() * system.readings().pressure) / 2;
    supplied -= mean.cwiseProduct(strain - strain * strain / 2).sum();
  }
  if (!is_leap_frog) thermalise(share);
}

Document Integrator::checkpoint() const {
  Document state = {{"supplied", supplied}, {"strain_rate", barostat.value_or(Barostat()).strain_rate}};
  for (const Thermostat& thermostat : thermostats) state["chains"].push_back(thermostat.chain);
  return state;
}

void Integrator::restore(const Document& checkpoint) {
  supplied = checkpoint.at("supplied");
  if (barostat) barostat->strain_rate = checkpoint.at("strain_rate");
  for (std::size_t i = 0; i < thermostats.size(); ++i) thermostats[i].chain = checkpoint.at("chains").at(i);
}

}  // namespace druse
