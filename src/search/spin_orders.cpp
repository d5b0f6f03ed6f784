#include "search/spin_orders.hpp"

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "crystal/fingerprint.hpp"
#include "crystal/lattice.hpp"
#include "crystal/neighbours.hpp"
#include "crystal/symmetry_finder.hpp"

namespace druse {
namespace {

constexpr int coupled_shells = 3;
constexpr double shell_width = 1.12;    // the ratio of its longest distance to its shortest
constexpr double coupling_reach = 1.9;  // in mean spacings of the magnetic atoms
constexpr int ising_starts = 60;

Element stand_in_for(std::size_t species) { return Element(Element::heaviest - static_cast<int>(species)); }

/// The magnetic atoms of one cell, and how many neighbours each pair of them is in each shell.
struct SpinLattice {
  Structure cell;
  std::vector<int> atoms;
  std::array<Eigen::MatrixXd, coupled_shells> shells;

  SpinLattice(Structure structure, std::span<const Element> magnetic) : cell(std::move(structure)) {
    Structure spins{cell.lattice};
    for (int atom = 0; atom < cell.size(); ++atom) {
      if (std::ranges::count(magnetic, cell.elements[atom]) == 0) continue;
      atoms.push_back(atom);
      spins.add(cell.elements[atom], cell.fractional[atom]);
    }
    NeighbourList list(NeighbourList::Listing::each_pair_once, 0);
    list.update(spins, coupling_reach * spins.mean_spacing());
    std::vector<std::tuple<double, int, int>> pairs;
    list.for_each_pair(
        [&](int i, int j, const Vec3& vector, double /*weight*/) { pairs.emplace_back(vector.norm(), i, j); });
    std::ranges::sort(pairs);
    shells.fill(Eigen::MatrixXd::Zero(spins.size(), spins.size()));
    int shell = -1;
    for (double shortest = 0; const auto& [length, i, j] : pairs) {
      if (length > shell_width * shortest) {
        shortest = length;
        if (++shell == coupled_shells) break;
      }
      shells[shell](i, j) += 1;
      shells[shell](j, i) += 1;
    }
  }

  /// The least of s^T J s for each spin, by descents from random starts.
  [[nodiscard]] std::pair<double, SpinOrder> ground_state(const std::array<double, coupled_shells>& strengths) const {
    const auto count = std::ssize(atoms);
    Eigen::MatrixXd coupling = Eigen::MatrixXd::Zero(count, count);
    for (int shell = 0; shell < coupled_shells; ++shell) coupling += strengths[shell] * shells[shell];
    std::pair<double, SpinOrder> best{std::numeric_limits<double>::infinity(),
                                      {cell, std::vector<std::uint8_t>(cell.size())}};
    Random random(1);
    for (int start = 0; start < ising_starts; ++start) {
      Eigen::VectorXd spins(count);
      for (double& spin : spins) spin = random.chance(0.5) ? 1 : -1;
      for (bool has_changed = true; std::exchange(has_changed, false);) {
        for (int i = 0; i < count; ++i) {
          if (spins[i] * coupling.col(i).dot(spins) - coupling(i, i) < 1e-9) continue;
          spins[i] = -spins[i];
          has_changed = true;
        }
      }
      const double energy = spins.dot(coupling.lazyProduct(spins)) / static_cast<double>(count);
      if (energy > best.first - 1e-9) continue;
      best.first = energy;
      for (int i = 0; i < count; ++i) best.second.reversed[atoms[i]] = spins[i] == spins[0] ? 0 : 1;
    }
    return best;
  }
};

}  // namespace

Structure SpinOrder::labelled() const {
  Structure marked = structure;
  const auto elements = structure.composition().elements();
  for (std::size_t atom = 0; atom < reversed.size(); ++atom) {
    if (reversed[atom] != 0)
      marked.elements[atom] = stand_in_for(std::ranges::find(elements, structure.elements[atom]) - elements.begin());
  }
  return marked;
}

SpinOrder SpinOrder::in(const Structure& labelled, const Composition& unit) {
  SpinOrder order{labelled, {}};
  for (int atom = 0; atom < labelled.size(); ++atom) {
    if (unit.counts.contains(labelled.elements[atom])) continue;
    order.structure.elements[atom] = unit.elements().at(Element::heaviest - labelled.elements[atom].number());
    order.reversed.resize(labelled.size());
    order.reversed[atom] = 1;
  }
  return order;
}

std::vector<SpinOrder> opposed_spin_orders(const Structure& structure, std::span<const Element> magnetic,
                                           bool may_double) {
  std::vector<SpinLattice> lattices = {{structure, magnetic}};
  for (const IntMat3& multiple : may_double ? sublattices(2) : std::vector<IntMat3>())
    lattices.emplace_back(in_reduced_cell(supercell(structure, multiple)), magnetic);
  // The weak couplings settle ties.
  constexpr std::array<std::array<double, coupled_shells>, 4> models = {
      {{1, -0.02, 0.01}, {0.02, 1, 0.01}, {0.01, 0.02, 1}, {1, 0.7, 0.5}}};
  std::vector<SpinOrder> orders;
  std::vector<Fingerprint> seen;
  for (const auto& strengths : models) {
    auto best = lattices[0].ground_state(strengths);
    for (const SpinLattice& lattice : std::span(lattices).subspan(1)) {
      if (auto other = lattice.ground_state(strengths); other.first < best.first - 1e-9) best = std::move(other);
    }
    if (std::ranges::count(best.second.reversed, 1) == 0) continue;
    Fingerprint own = Fingerprint::of(best.second.labelled());
    if (std::ranges::any_of(
            seen, [&](const Fingerprint& other) { return distance(own, other) < Fingerprint::usual_tolerance; }))
      continue;
    seen.push_back(std::move(own));
    orders.push_back(std::move(best.second));
  }
  return orders;
}

}  // namespace druse
