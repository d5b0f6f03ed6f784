#include "search/operators.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "crystal/atom_sizes.hpp"
#include "crystal/lattice.hpp"
#include "crystal/symmetry_finder.hpp"
#include "motion/model_hessian.hpp"

namespace druse {
namespace {

void move_orbit(Candidate& candidate, int orbit, const Vec3& fractional_move) {
  for (int atom = 0; atom < candidate.structure.size(); ++atom) {
    if (candidate.symmetry.orbit_of_atom()[atom] != orbit) continue;
    candidate.structure.fractional[atom] += candidate.symmetry.rotation_to(atom) * fractional_move;
  }
}

/// 1 with probability 1/2, 2 with 1/4, and so on.
int a_few(Random& random) {
  int count = 1;
  while (random.chance(0.5)) ++count;
  return count;
}

}  // namespace

Operator operator_named(std::string_view name) {
  const auto* found = std::ranges::find(operator_names, name);
  if (found == operator_names.end()) fail("unknown operator '{}'", name);
  return static_cast<Operator>(found - operator_names.begin());
}

Candidate with_own_symmetry(Structure structure, double tolerance) {
  // The work grows as operations times atoms. A perfect supercell that is too large keeps its symmetry by itself.
  constexpr double most_work = 4e6;
  const FoundSymmetry found(structure, tolerance);
  const double operations =
      static_cast<double>(found.primitive_operations().size()) * structure.size() / found.primitive().size();
  if (operations * structure.size() > most_work) return without_symmetry(std::move(structure));
  return made_symmetric(std::move(structure), found.operations(), tolerance);
}

std::optional<Candidate> idealised(const FoundSymmetry& found) {
  try {
    return found.ideal_primitive();
  } catch (const Error&) {
    return std::nullopt;
  }
}

Structure grown_to(const Structure& structure, int atoms, Random& random) {
  const auto choices = sublattices(atoms / structure.size());
  IntMat3 best = choices[0];
  double least_size = std::numeric_limits<double>::infinity();
  for (int attempt = 0; attempt < 3; ++attempt) {
    const IntMat3& multiple = random.pick(choices);
    const Mat3 lattice = structure.lattice * multiple.cast<double>();
    const Mat3 change = reducing_change(lattice);
    if (const double size = (lattice * change).norm(); size < least_size) {
      least_size = size;
      best = multiple * rounded(change);
    }
  }
  return supercell(structure, best);
}

Candidate in_random_subgroup(Structure structure, Random& random) {
  const auto operations = FoundSymmetry(structure, usual_symmetry_tolerance).operations();
  std::vector<Operation> generators;
  std::vector<Operation> subgroup(1);
  const int wanted = 1 + random.below(3);
  for (int attempt = 0; std::ssize(generators) < wanted && attempt < 8; ++attempt) {
    generators.push_back(random.pick(operations));
    // A pure translation would only give a smaller cell, which has a population of its own.
    const auto is_translation = [](const Operation& operation) { return operation.rotation.isIdentity(); };
    auto larger = generated_group(generators, 48);
    if (larger.size() > subgroup.size() && larger.size() < operations.size() &&
        std::ranges::count_if(larger, is_translation) == 1) {
      subgroup = std::move(larger);
    } else {
      generators.pop_back();
    }
  }
  return made_symmetric(std::move(structure), std::move(subgroup), usual_symmetry_tolerance);
}

void rattle(Candidate& candidate, double amplitude, double strain, Random& random) {
  Structure& structure = candidate.structure;
  const Coordinates coordinates(structure, candidate.symmetry, false);
  Eigen::VectorXd x(coordinates.size());
  for (int i = 0; i < x.size(); ++i)
    x[i] = random.normal() * (i < coordinates.atom_coordinates() ? amplitude / std::numbers::sqrt3 : strain);
  if (const double largest = coordinates.extent_of(x).cell; largest > 0.45)
    x.tail(coordinates.strains().size()) *= 0.45 / largest;
  const double volume = structure.volume_per_atom();
  coordinates.place(x, structure);
  structure.scale_to(volume);
}

bool exchange_atoms(Candidate& candidate, Random& random) {
  Structure& structure = candidate.structure;
  const auto& orbits = candidate.symmetry.orbits();
  std::vector<Element> elements;
  elements.reserve(orbits.size());
  for (const auto& orbit : orbits) elements.push_back(structure.elements[orbit.representative]);
  // Like trades places with like more readily: two cations, rather than a cation and an anion.
  const auto affinity = [&](int a, int b) {
    if (elements[a] == elements[b] || orbits[a].size != orbits[b].size) return 0.0;
    return std::exp(-2 * std::abs(electronegativity(elements[a]) - electronegativity(elements[b])));
  };
  constexpr int pairs_drawn = 40;
  bool has_changed = false;
  for (int swaps = a_few(random); swaps > 0; --swaps) {
    std::array<std::pair<int, int>, pairs_drawn> pairs;
    std::array<double, pairs_drawn> weights{};
    for (int i = 0; i < pairs_drawn; ++i) {
      pairs[i] = {random.below(orbits.size()), random.below(orbits.size())};
      weights[i] = affinity(pairs[i].first, pairs[i].second);
    }
    const int chosen = random.weighted(weights);
    if (chosen < 0) continue;
    std::swap(elements[pairs[chosen].first], elements[pairs[chosen].second]);
    has_changed = true;
  }
  for (int atom = 0; atom < structure.size(); ++atom)
    structure.elements[atom] = elements[candidate.symmetry.orbit_of_atom()[atom]];
  return has_changed;
}

void follow_soft_mode(Candidate& candidate, Random& random) {
  Structure& structure = candidate.structure;
  const Coordinates coordinates(structure, candidate.symmetry, false);
  ModelHessian model(600);
  model.build(structure, coordinates);
  // Inverse iteration from a random start, in which a strain weighs as much as the displacements it causes.
  const int atom_coordinates = coordinates.atom_coordinates();
  const double cell_mass = structure.size() * square(structure.mean_spacing());
  Eigen::VectorXd mode(coordinates.size());
  for (int i = 0; i < mode.size(); ++i) mode[i] = random.normal() / (i < atom_coordinates ? 1 : std::sqrt(cell_mass));
  for (int iterations = 1 + random.below(3); iterations > 0; --iterations) {
    if (candidate.symmetry.is_trivial()) {
      auto moves = mode.head(atom_coordinates).reshaped(3, structure.size());
      moves.colwise() -= Vec3(moves.rowwise().mean());  // a shift of the whole crystal is softest of all
    }
    mode.tail(coordinates.strains().size()) *= cell_mass;
    model.solve(mode);
  }
  const auto extent = coordinates.extent_of(mode);
  const double move = random.uniform(0.6, 1.4) * structure.mean_spacing();
  const double volume = structure.volume_per_atom();
  coordinates.place(mode / std::max(extent.atoms / move, extent.cell / 0.3), structure);
  structure.scale_to(volume);
}

void hop_to_holes(Candidate& candidate, const Packing& packing, Random& random) {
  const Structure& structure = candidate.structure;
  const NearestImage images(structure.lattice, structure.mean_spacing());
  for (int hops = a_few(random); hops > 0; --hops) {
    const int index = random.below(candidate.symmetry.orbits().size());
    const auto& orbit = candidate.symmetry.orbits()[index];
    const int species = packing.species_of(structure.elements[orbit.representative]);
    Vec3 best_move = Vec3::Zero();
    double most_room = 0;
    for (int attempt = 0; attempt < 60; ++attempt) {
      const Vec3 move = orbit.site_average * (2 * random.uniform_vector());
      double room = std::numeric_limits<double>::infinity();
      for (int atom = 0; atom < structure.size() && room > most_room; ++atom) {
        const double least = packing.least_distances(packing.species_of(structure.elements[atom]), species);
        room = std::min(room, images.distance_squared(structure.fractional[orbit.representative] + move -
                                                      structure.fractional[atom]) /
                                  square(least));
      }
      if (room <= most_room) continue;
      most_room = room;
      best_move = move;
    }
    move_orbit(candidate, index, best_move);
  }
}

}  // namespace druse
