#include "engines/molecular/dispersion_correction.hpp"

#include <numbers>

namespace druse::molecular {
namespace {

/// Over the pairs that are not excluded.
LennardJones mean_coefficients(const Topology& topology) {
  const auto& table = topology.lennard_jones;
  LennardJones sum;
  double pairs = 0;
  const auto add = [&](double count, std::size_t a, std::size_t b) {
    sum = {sum.c6 + count * table[a][b].c6, sum.c12 + count * table[a][b].c12};
    pairs += count;
  };
  std::vector<double> counts(table.size());
  for (const auto& [index, copies] : topology.blocks) {
    const Molecule& molecule = topology.molecules[index];
    for (std::size_t atom = 0; atom < molecule.atoms.size(); ++atom) {
      const int kind = molecule.atoms[atom].kind;
      counts[kind] += copies;
      add(-copies, kind, kind);
      for (const int other : molecule.exclusions[atom]) add(-copies, kind, molecule.atoms[other].kind);
    }
  }
  for (std::size_t a = 0; a < table.size(); ++a) {
    for (std::size_t b = 0; b < table.size(); ++b) add(counts[a] * counts[b], a, b);
  }
  return pairs > 0 ? LennardJones{sum.c6 / pairs, sum.c12 / pairs} : LennardJones{};
}

}  // namespace

DispersionCorrection::DispersionCorrection(const Topology& topology, const Nonbonded& nonbonded) {
  if (!nonbonded.corrects_energy) return;
  const LennardJones mean = mean_coefficients(topology);
  const double c6 = mean.c6;
  const double c12 = nonbonded.corrects_repulsion ? mean.c12 : 0;
  const PairConstants constants(nonbonded);
  const auto missing = [&](double r) {
    const UnitPair used = unit_lennard_jones(constants, r, c6, c12);
    return UnitPair{c12 * std::pow(r, -12) - c6 * std::pow(r, -6) - used.energy,
                    12 * c12 * std::pow(r, -13) - 6 * c6 * std::pow(r, -7) - used.slope};
  };
  const double end = nonbonded.lennard_jones_cutoff;
  const bool is_switched = nonbonded.modifier >= Modifier::force_switch;
  const double start = is_switched ? std::max(nonbonded.switch_start, end / 5) : end;
  // The integrals of r^2 E and of r^3 F: inside the switch, beyond the cut-off, and between the two.
  const double shift = missing(start).energy;
  double energy = shift * std::pow(start, 3) / 3 + c12 * std::pow(end, -9) / 9 - c6 * std::pow(end, -3) / 3;
  double virial = 4 * c12 * std::pow(end, -9) / 3 - 2 * c6 * std::pow(end, -3);
  constexpr int points = 1000;
  for (int point = 0; point < points; ++point) {
    const double r = std::lerp(start, end, (point + 0.5) / points);
    energy += square(r) * missing(r).energy * (end - start) / points;
    virial += std::pow(r, 3) * missing(r).slope * (end - start) / points;
  }
  const double atoms = topology.atoms;
  energy_volume_ = 2 * std::numbers::pi * square(atoms) * energy;
  own_energy_ = atoms / 2 * shift;
  if (nonbonded.corrects_pressure) virial_volume_ = 2 * std::numbers::pi * square(atoms) * virial / 3;
}

}  // namespace druse::molecular
