#pragma once

#include "engines/molecular/pairs/pair_forces.hpp"

namespace druse::molecular {

/// What the cut-off and its modifier take from Lennard-Jones's terms, in a uniform fluid of the mean coefficients.
class DispersionCorrection {
 public:
  DispersionCorrection(const Topology& topology, const Nonbonded& nonbonded);

  void add(double volume, Tally& tally) const {
    tally.energies[Term::dispersion_correction] += energy_volume_ / volume - own_energy_;
    tally.virial += virial_volume_ / volume * Mat3::Identity();
  }

 private:
  double energy_volume_ = 0, own_energy_ = 0, virial_volume_ = 0;
};

}  // namespace druse::molecular
