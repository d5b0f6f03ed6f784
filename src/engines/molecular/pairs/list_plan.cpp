#include "engines/molecular/pairs/list_plan.hpp"

#include <limits>
#include <numbers>

#include "engines/molecular/box.hpp"

namespace druse::molecular {
namespace {

constexpr double bar_in_kj_per_mol_nm3 = 0.0602214076;
constexpr double plan_step = 1.08;  // a plan serves temperatures and densities up to this factor below its own
constexpr double widest_buffer = 0.5;
constexpr double buffer_resolution = 1e-3;

/// An entry is missing only if all of its n pairs of atoms are out of reach. So 1 in n of the pairs just beyond the
/// reach is missing, and the share rises by 1 over this length.
constexpr double entry_depth = 0.4;

/// A rigid partner of each atom: the heaviest, with the distance to it. Virtual sites go with their first atom.
struct Tether {
  double mass, group_mass, arm = 0;
};

std::vector<Tether> tethers_in(const Molecule& molecule) {
  std::vector<Tether> tethers;
  tethers.reserve(molecule.atoms.size());
  for (const Atom& atom : molecule.atoms) tethers.push_back({atom.mass, atom.mass});
  const auto tie = [&](int atom, int other, double length) {
    const double partner = molecule.atoms[other].mass;
    Tether& tether = tethers[atom];
    if (tether.mass + partner > tether.group_mass)
      tether = {tether.mass, tether.mass + partner, length * partner / (tether.mass + partner)};
  };
  std::vector<Constraint> bonds = molecule.constraints;
  for (const auto& [oxygen, bond, span] : molecule.waters)
    bonds.insert(bonds.end(), {{oxygen, oxygen + 1, bond}, {oxygen, oxygen + 2, bond}});
  for (const auto& [first, second, length] : bonds) {
    tie(first, second, length);
    tie(second, first, length);
  }
  for (const VirtualSite& site : molecule.sites) {
    // A site near its first atom moves with it, and any other as the lightest of the three.
    const bool is_near = std::abs(site.a) + std::abs(site.b) < 0.35 && site.c == 0;
    tethers[site.site] = is_near
                             ? tethers[site.i]
                             : std::ranges::min({tethers[site.i], tethers[site.j], tethers[site.k]}, {}, &Tether::mass);
  }
  return tethers;
}

}  // namespace

ListPlanner::ListPlanner(const Topology& topology, const Nonbonded& nonbonded, const ListTolerance& tolerance,
                         double timestep, const ListKind& kind)
    : nonbonded_(nonbonded), constants_(nonbonded), tolerance_(tolerance), timestep_(timestep), kind_(kind) {
  const auto& table = topology.lennard_jones;
  // Masses are rounded down, and arms up, so that few movers differ.
  const auto inverse_of = [](double mass) { return std::exp2(-std::floor(4 * std::log2(mass) + 0.05) / 4); };
  std::map<std::array<double, 3>, std::size_t> places;
  for (const auto& [index, copies] : topology.blocks) {
    const Molecule& molecule = topology.molecules[index];
    const std::vector<Tether> tethers = tethers_in(molecule);
    for (std::size_t i = 0; i < tethers.size(); ++i) {
      const std::array key = {inverse_of(tethers[i].mass), inverse_of(tethers[i].group_mass),
                              std::ceil(tethers[i].arm * 20) / 20};
      const auto [place, is_new] = places.try_emplace(key, movers_.size());
      if (is_new) movers_.push_back({key[0], key[1], key[2], 0, std::vector<double>(table.size())});
      Mover& mover = movers_[place->second];
      const double share = static_cast<double>(copies) / topology.atoms;
      mover.charge += share * std::abs(molecule.atoms[i].charge);
      mover.kinds[molecule.atoms[i].kind] += share;
    }
  }
  for (const Mover& a : movers_) {
    for (const Mover& b : movers_) {
      LennardJones& mean = mean_coefficients_.emplace_back();
      for (std::size_t i = 0; i < table.size(); ++i) {
        for (std::size_t j = 0; a.kinds[i] > 0 && j < table.size(); ++j)
          mean = {mean.c6 + a.kinds[i] * b.kinds[j] * table[i][j].c6,
                  mean.c12 + a.kinds[i] * b.kinds[j] * table[i][j].c12};
      }
    }
  }
}

/// The larger of the errors in the drift and in the pressure, each over its tolerance.
double ListPlanner::excess(double reach, int steps, double thermal_energy, double density) const {
  const double flight = thermal_energy * square((steps - 1) * timestep_);
  const auto variance_of = [&](const Mover& mover) {
    const double turning = flight * (mover.inverse_mass - mover.group_inverse_mass);
    return flight * mover.group_inverse_mass +
           (mover.arm > 0 ? -2.0 / 3 * square(mover.arm) * std::expm1(-turning / square(mover.arm)) : 0);
  };
  double energy = 0;
  double virial = 0;
  for (std::size_t a = 0; a < movers_.size(); ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      const double spread = std::sqrt(variance_of(movers_[a]) + variance_of(movers_[b]));
      const auto [c6, c12] = mean_coefficients_[a * movers_.size() + b];
      constexpr int points = 10;
      const double width = std::min(3 * spread, nonbonded_.lennard_jones_cutoff / 2) / points;
      // The pairs at distance r at the end of the list's life that were beyond its reach at the start.
      const auto missing = [&](double r) {
        const double beyond = square(spread) / (reach - r + 1.25 * spread);
        return (a == b ? 0.5 : 1) * density * 4 * std::numbers::pi * square(r) * width *
               std::erfc((reach - r) / spread / std::numbers::sqrt2) / 2 *
               std::min(1.0, 1.0 / kind_.pairs_in_an_entry + beyond / entry_depth);
      };
      const double end = nonbonded_.lennard_jones_cutoff;
      const double coulomb_end = nonbonded_.coulomb_cutoff;
      const double at_end = unit_lennard_jones(constants_, end, c6, c12).energy;
      const double at_coulomb_end = unit_coulomb(constants_, coulomb_end).energy;
      for (int point = 0; point < points; ++point) {
        const double depth = (point + 0.5) * width;
        const UnitPair pair = unit_lennard_jones(constants_, end - depth, c6, c12);
        const double count = missing(end - depth);
        energy += count * std::abs(pair.energy - at_end) +
                  missing(coulomb_end - depth) * movers_[a].charge * movers_[b].charge *
                      std::abs(unit_coulomb(constants_, coulomb_end - depth).energy - at_coulomb_end);
        virial += count * std::abs(pair.slope) * (end - depth);
      }
    }
  }
  // The mean over the list's life is under half of the error at its end.
  const double pressure = density * virial / 6 / bar_in_kj_per_mol_nm3;
  return std::max(energy / (steps * timestep_) / tolerance_.drift, pressure / tolerance_.pressure);
}

/// Each of the two lists has half of the tolerance.
double ListPlanner::reach_for(int steps, double thermal_energy, double density) const {
  double low = nonbonded_.cutoff() - buffer_resolution;
  if (steps == 1) return nonbonded_.cutoff();
  for (double step = widest_buffer / 2; step > 0.9 * buffer_resolution; step /= 2)
    low += excess(low + step, steps, thermal_energy, density) > 0.5 ? step : 0;
  return low + buffer_resolution;
}

const ListPlan& ListPlanner::plan_for(double temperature, double density) {
  const auto level = [](double value) { return static_cast<int>(std::ceil(std::log(value) / std::log(plan_step))); };
  const auto [place, is_new] = plans_.try_emplace({level(temperature), level(density)});
  if (!is_new) return place->second;
  const double thermal_energy = gas_constant * std::pow(plan_step, place->first.first);
  const double crowding = std::pow(plan_step, place->first.second);
  std::map<int, double> reaches;
  for (const int steps : kind_.lifetimes) reaches[steps] = reach_for(steps, thermal_energy, crowding);

  // A list's clusters reach further than its atoms.
  const double cluster = 0.6 * std::cbrt(4 / crowding);
  const auto volume = [&](double reach) { return std::pow(reach + cluster, 3); };
  double least_cost = std::numeric_limits<double>::infinity();
  for (const auto& [outer_steps, outer] : reaches) {
    for (const auto& [inner_steps, inner] : reaches) {
      if (outer_steps % inner_steps != 0 || outer > nonbonded_.cutoff() + 0.95 * widest_buffer) continue;
      const double cost =
          volume(inner) + kind_.pruning_cost * volume(outer) / inner_steps +
          (kind_.searching_cost * volume(outer) + kind_.sorting_cost * std::pow(cluster, 3)) / outer_steps;
      if (cost < least_cost)
        std::tie(least_cost, place->second) = std::pair(cost, ListPlan{inner, outer, inner_steps, outer_steps});
    }
  }
  return place->second;
}

double local_density(std::span<const Point> positions, const Mat3& box, double edge) {
  const Box periodic(box);
  const double most = 2 * std::cbrt(static_cast<double>(positions.size())) + 100;
  const IntVec3 cells = (box.diagonal() / edge).cwiseMax(1).cwiseMin(most).cast<int>();
  const Point scale = narrowed(cells.cast<double>().cwiseQuotient(box.diagonal()));
  std::vector<int> counts(cells.prod());
  double pairs = 0;
  // Every fifth atom is enough, and few molecules have a multiple of five.
  const std::size_t stride = positions.size() > 1000 ? 5 : 1;
  for (std::size_t atom = 0; atom < positions.size(); atom += stride) {
    const Point inside = scale * (positions[atom] + periodic.vector(periodic.turns_into_brick(positions[atom])));
    int cell = 0;
    for (int axis = 0; axis < 3; ++axis)
      cell = cell * cells[axis] + std::clamp(static_cast<int>(inside[axis]), 0, cells[axis] - 1);
    pairs += 2 * counts[cell]++;
  }
  const auto atoms = static_cast<double>(positions.size());
  return std::max(atoms, pairs * static_cast<double>(square(stride)) / atoms * cells.prod()) / box.determinant();
}

}  // namespace druse::molecular
