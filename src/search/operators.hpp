#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/random.hpp"
#include "crystal/symmetry_finder.hpp"
#include "search/packing.hpp"

namespace druse {

/// Where a candidate comes from. The first `shared_operators` divide the search among them.
enum class Operator : std::uint8_t {
  random,
  crossover,
  lattice,
  exchange,
  soft_mode,
  hop,
  subgroup,
  add,
  remove,
  transmute,
  seed,
  shake,
  stage,
  sample,
  probe,
  guide,
  spins,
  pressure,
  phonon
};

inline constexpr int shared_operators = 10;
inline constexpr std::array<std::string_view, 19> operator_names = {
    "random", "crossover", "lattice", "exchange", "soft_mode", "hop",   "subgroup", "add",      "remove", "transmute",
    "seed",   "shake",     "stage",   "sample",   "probe",     "guide", "spins",    "pressure", "phonon"};

inline std::string_view name_of(Operator origin) { return operator_names[static_cast<int>(origin)]; }
inline bool changes_composition(Operator origin) { return origin >= Operator::add && origin <= Operator::transmute; }
Operator operator_named(std::string_view name);

/// A structure, and the symmetry in which it is to be relaxed.
using Candidate = SymmetricStructure;

/// With all the symmetry that it has within the tolerance, made exact.
Candidate with_own_symmetry(Structure structure, double tolerance);

/// The primitive cell with the symmetry made exact; nothing if the operations only just hold, and their products miss.
std::optional<Candidate> idealised(const FoundSymmetry& found);

/// A random, fairly compact supercell with this many atoms.
Structure grown_to(const Structure& structure, int atoms, Random& random);

/// Keeps a random proper subgroup of the symmetry.
Candidate in_random_subgroup(Structure structure, Random& random);

/// Moves every atom by about `amplitude` Å and strains the cell by about `strain`, keeping the symmetry and the volume.
void rattle(Candidate& candidate, double amplitude, double strain, Random& random);

/// A slab of one parent, and the rest of the cell from the other. They must have the same atoms.
Structure cut_and_splice(const Structure& first, const Structure& second, const Packing& packing, Random& random);

/// Swaps a few orbits of different elements. False if there are none of equal size.
bool exchange_atoms(Candidate& candidate, Random& random);

/// Displaces the atoms and the cell along a random mix of their softest modes.
void follow_soft_mode(Candidate& candidate, Random& random);

/// With other atoms. Those that are spare become what is lacking, or go, and what is still lacking goes into holes.
Structure recomposed(const Structure& parent, const Composition& wanted, Random& random);

/// Moves a few orbits into holes of the structure.
void hop_to_holes(Candidate& candidate, const Packing& packing, Random& random);

}  // namespace druse
