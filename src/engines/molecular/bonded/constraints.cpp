#include "engines/molecular/bonded/constraints.hpp"

#include <numeric>

#include "base/simd.hpp"

namespace druse::molecular {
namespace {

constexpr int waters_in_a_run = 32 * widest_vector;
constexpr std::size_t constraints_in_a_network = 96;  // or more, to end where no atom is shared

std::vector<int> leaders_of(std::span<const Constraint> bonds, std::span<const WaterSet> waters, int atoms) {
  std::vector<int> leaders(atoms);
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&](int atom) {
    while (leaders[atom] != atom) atom = leaders[atom] = leaders[leaders[atom]];
    return atom;
  };
  for (const Constraint& bond : bonds) {
    const std::array both = {leader_of(bond.first), leader_of(bond.second)};
    leaders[std::ranges::max(both)] = std::ranges::min(both);
  }
  for (const WaterSet& set : waters) {
    for (const int oxygen : set.oxygens) leaders[oxygen + 1] = leaders[oxygen + 2] = oxygen;
  }
  for (int& leader : leaders) leader = leaders[leader];
  return leaders;
}

}  // namespace

Constraints::Constraints(const Topology& topology, const LincsSettings& settings, bool has_masses, Team& team)
    : team_(team) {
  std::vector<float> inverse_masses = topology.of_each_atom<float>(&Atom::mass);
  for (float& value : inverse_masses) value = has_masses && value > 0 ? 1 / value : 1;
  std::vector<Constraint> bonds;
  topology.for_each_molecule([&](const Molecule& molecule, int first) {
    for (const auto& [a, b, length] : molecule.constraints)
      bonds.push_back({first + std::min(a, b), first + std::max(a, b), length});
    for (const auto& [oxygen, bond, span] : molecule.waters) {
      const std::array shape = {bond, span, 1.0 / inverse_masses[first + oxygen],
                                1.0 / inverse_masses[first + oxygen + 1]};
      const auto is_alike = [&](const WaterSet& set) {
        return shape == std::array{set.bond, set.span, set.oxygen_mass, set.hydrogen_mass};
      };
      if (std::ranges::none_of(waters_, is_alike)) waters_.push_back({shape[0], shape[1], shape[2], shape[3]});
      std::ranges::find_if(waters_, is_alike)->oxygens.push_back(first + oxygen);
    }
  });
  for (int set = 0; set < std::ssize(waters_); ++set) {
    std::vector<int>& oxygens = waters_[set].oxygens;
    const int count = static_cast<int>(oxygens.size());
    oxygens.resize(padded(count), oxygens.back());
    for (int first = 0; first < count; first += waters_in_a_run)
      runs_.push_back({set, first, std::min(count, first + waters_in_a_run)});
  }
  leaders_ = leaders_of(bonds, waters_, topology.atoms);
  std::vector<double> totals(leaders_.size());
  for (std::size_t atom = 0; atom < totals.size(); ++atom) totals[leaders_[atom]] += 1.0 / inverse_masses[atom];
  for (std::size_t atom = 0; atom < totals.size(); ++atom)
    shares_.push_back(static_cast<float>(1 / (inverse_masses[atom] * totals[leaders_[atom]])));
  std::ranges::stable_sort(bonds, {}, &Constraint::first);
  int highest = 0;
  for (std::size_t first = 0, end = 1; end <= bonds.size(); ++end) {
    highest = std::max(highest, bonds[end - 1].second);
    if (end < bonds.size() && (end - first < constraints_in_a_network || bonds[end].first <= highest)) continue;
    networks_.emplace_back(std::span(bonds).subspan(first, end - first), inverse_masses, settings);
    first = end;
  }
}

void Constraints::constrain(const Points& positions, Points& velocities, double time) {
  const int networks = static_cast<int>(networks_.size());
  team_.for_each(networks + static_cast<int>(runs_.size()), [&](int i) {
    if (i < networks) return networks_[i].constrain(positions.data(), velocities.data(), static_cast<float>(time));
    const auto [set, first, end] = runs_[i - networks];
    settle(waters_[set], first, end, positions.data(), velocities.data(), static_cast<float>(time));
  });
}

void Constraints::find_centre_velocities(const Points& velocities, Points& centres) const {
  for (std::size_t atom = 0; atom < velocities.size(); ++atom) {
    centres[atom] = Point{};
    centres[leaders_[atom]] += shares_[atom] * velocities[atom];
  }
  for (std::size_t atom = 0; atom < velocities.size(); ++atom) centres[atom] = centres[leaders_[atom]];
}

void Constraints::restore(Points& positions) {
  Points moves(positions.size());
  constrain(positions, moves, 1);
  for (std::size_t atom = 0; atom < positions.size(); ++atom) positions[atom] += moves[atom];
}

}  // namespace druse::molecular
