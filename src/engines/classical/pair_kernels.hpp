#pragma once

#include <span>

#include "crystal/neighbours.hpp"
#include "engines/classical/force_sums.hpp"
#include "engines/classical/pair_batch.hpp"
#include "engines/classical/pair_table.hpp"

namespace druse {

/// Adds a tabulated function of all pairs of two species, and returns the least distance among them.
double add_near_pairs(const NeighbourList& list, int a, int b, const PairTable<float>& table, PairBatch<float>& batch,
                      ForceSums& sums);
double add_near_pairs(const NeighbourList& list, int a, int b, const PairTable<double>& table, PairBatch<double>& batch,
                      ForceSums& sums);

/// The split of a pair potential with a long cut-off. Beyond `join` only -C6 / r^6 and the shift are left, and the far
/// kernel sums them cheaply as
///   tail(s) = -C6 / s^3 - shift,  s = r^2,
/// continued inside `join` by its tangent in s. The near tables take that tangent off again, so the total is exact.
struct Tail {
  double c6 = 0;
  double shift = 0;
  double join = 1;
  double cutoff = 1;

  [[nodiscard]] bool is_zero() const { return c6 == 0 && shift == 0; }
  [[nodiscard]] double tangent_at_zero() const { return -4 * c6 / std::pow(join, 6) - shift; }
  [[nodiscard]] double tangent_slope() const { return 3 * c6 / std::pow(join, 8); }
};

/// Adds the tails, given as [a * species + b] with one join and cut-off, over a list of whole blocks. The sum includes
/// half of tail(0) for each atom with itself. It is in single precision: the tail is about a thousandth of the energy.
void add_far_pairs(const NeighbourList& list, std::span<const Tail> tails, AlignedVector<float>& scratch,
                   ForceSums& sums);

}  // namespace druse
