#include "engines/molecular/gpu/points-inl.hpp"

namespace druse::gpu::DRUSE_BACK_END {

#include "engines/molecular/pairs/formulas.hpp"

DRUSE_DEVICE void run(const PlaceClusters& job, Item item) {
  const Slot slot = job.slots[item.index];
  const auto turns = [&](int axis) { return static_cast<float>((slot.turns >> 10 * axis & 1023) - 512); };
  const int atom = slot.atom < 0 ? ~slot.atom : slot.atom;
  Point place = job.positions[atom] + along(job.box, {turns(0), turns(1), turns(2), 0});
  place.w = slot.atom < 0 ? 0 : job.charges[atom];
  job.clusters[item.index] = place;
}

DRUSE_DEVICE bool are_within(Point low, Point high, Point other_low, Point other_high, float reach) {
  const auto gap = [](float a, float b) { return larger(larger(a, b), 0); };
  const Point up = other_low - high;
  const Point down = low - other_high;
  const Vectors gaps{gap(up.x, down.x), gap(up.y, down.y), gap(up.z, down.z)};
  return dot(gaps, gaps) < reach * reach;
}

/// The lanes try the columns, and then the clusters of each that is near.
template <int Width>
DRUSE_DEVICE void run(const SearchClusters& job, Warp<Width>& warp) {
  const std::int64_t own = warp.index();
  const Point low = job.bounds[2 * own];
  const Point high = job.bounds[2 * own + 1];
  int count = 0;
  for (int first = 0; first < job.column_count; first += Width) {
    const int tried = first + warp.lane();
    const Votes<Width> near = warp.ballot(
        tried < job.column_count && are_within(low, high, job.columns[tried].low, job.columns[tried].high, job.reach));
    for (int lane = near.next(0); lane < Width; lane = near.next(lane + 1)) {
      const ColumnBounds column = job.columns[first + lane];
      const Point offset = along(job.box, job.shifts[column.shift]);
      for (int start = column.shift == 0 && own > column.first ? own : column.first; start < column.end;
           start += Width) {
        const std::int64_t other = start + warp.lane();
        const bool is_near = other < column.end && are_within(low - offset, high - offset, job.bounds[2 * other],
                                                              job.bounds[2 * other + 1], job.reach);
        const Votes<Width> found = warp.ballot(is_near);
        const int place = count + found.before(warp.lane());
        if (is_near && place < job.found.room)
          job.found.entries[own * job.found.room + place] =
              static_cast<unsigned>(other) | static_cast<unsigned>(column.shift) << Partners::shift_bit;
        count += found.count();
      }
    }
  }
  if (warp.lane() == 0) job.found.counts[own] = count;
}

/// A lane has one atom of the partner, and one of the warp's own cluster in each turn.
template <int Width>
struct TileLane {
  static constexpr int size = Tile<Width>::size;
  static constexpr int split = Tile<Width>::split;

  int cluster, lane;

  [[nodiscard]] DRUSE_DEVICE int own_slot(int turn) const {
    return cluster * size + turn * (size / split) + lane / size;
  }
  [[nodiscard]] DRUSE_DEVICE int other_slot(unsigned entry) const {
    return static_cast<int>(entry % (1U << Partners::shift_bit)) * size + lane % size;
  }
};

template <int Width>
DRUSE_DEVICE void run(const PruneClusters& job, Warp<Width>& warp) {
  const TileLane<Width> tile{warp.index(), warp.lane()};
  const std::int64_t row = warp.index();
  const int count = job.from.counts[row];
  int kept = 0;
  for (int i = 0; i < count; ++i) {
    const unsigned entry = job.from.entries[row * job.from.room + i];
    const Point other = job.clusters[tile.other_slot(entry)] + along(job.box, job.shifts[entry >> Partners::shift_bit]);
    bool is_near = false;
    DRUSE_UNROLL
    for (int turn = 0; turn < tile.split; ++turn) {
      const Point d = job.clusters[tile.own_slot(turn)] - other;
      is_near = is_near || dot(d, d) < job.reach * job.reach;
    }
    if (warp.ballot(is_near).count() == 0) continue;
    if (warp.lane() == 0) job.to.entries[row * job.to.room + kept] = entry;
    ++kept;
  }
  if (warp.lane() == 0) job.to.counts[row] = kept;
}

/// Few pairs have numbers that are near enough for the list to be read.
template <bool IsGeneral>
DRUSE_DEVICE bool is_excluded(const ClusterForces<IsGeneral>& job, Slot own, int other) {
  if (other < own.atom - own.span || other > own.atom + own.span) return false;
  bool is_found = false;
  for (std::size_t i = job.exclusion_starts[own.atom]; i < job.exclusion_starts[own.atom + 1]; ++i)
    is_found = is_found || job.exclusions[i] == other;
  return is_found;
}

/// Of two atoms within the longer cut-off: the force on the first, and Coulomb's and Lennard-Jones's energies.
template <bool IsGeneral>
DRUSE_DEVICE std::array<Vectors, 2> interact(const ClusterForces<IsGeneral>& job, Slot own, Slot partner, Vectors d,
                                             float charges) {
  constexpr int terms = IsGeneral ? PairConstants::most_terms : PairConstants::quick_terms;
  const PairConstants& k = job.constants;
  const float squared = larger(dot(d, d), least_squared_distance);
  const float is_seen = is_excluded(job, own, partner.atom) ? 0 : 1;
  const Separation<float> r{squared, is_seen * inverse_root(squared), is_seen};
  charges *= squared < k.coulomb_reach ? k.coulomb_factor : 0;
  const int kinds = squared < k.lennard_jones_reach ? own.kind * job.kinds + partner.kind : 0;
  const float* const both = job.coefficients + std::ptrdiff_t{2} * kinds;
  const PairResult<float> coulomb = coulomb_pair<terms>(k, r);
  const PairResult<float> lennard_jones = lennard_jones_pair(k, k.modifier, r, both[0], both[1]);
  return {(charges * coulomb.force + lennard_jones.force) * d,
          Vectors{charges * coulomb.energy, lennard_jones.energy, 0}};
}

template <bool IsGeneral, int Width>
DRUSE_DEVICE void run(const ClusterForces<IsGeneral>& job, Warp<Width>& warp) {
  using Lane = TileLane<Width>;
  const float reach = larger(job.constants.coulomb_reach, job.constants.lennard_jones_reach);
  const Lane tile{warp.index(), warp.lane()};
  std::array<Point, Lane::split> places;
  std::array<Slot, Lane::split> slots;
  std::array<Vectors, Lane::split> pulls{};
  DRUSE_UNROLL
  for (int turn = 0; turn < Lane::split; ++turn) {
    places[turn] = job.clusters[tile.own_slot(turn)];
    slots[turn] = job.slots[tile.own_slot(turn)];
  }
  Vectors energies{};
  Virial virial;
  const unsigned* const row = job.partners.entries + std::int64_t{warp.index()} * job.partners.room;
  for (int i = 0, count = job.partners.counts[warp.index()]; i < count; ++i) {
    const unsigned shift = row[i] >> Partners::shift_bit;
    const int other_slot = tile.other_slot(row[i]);
    const Point other = job.clusters[other_slot];
    const Slot partner = job.slots[other_slot];
    const Vectors place = vectors_of(shift == 0 ? other : other + along(job.box, job.shifts[shift]));
    Vectors push{};
    DRUSE_UNROLL
    for (int turn = 0; turn < Lane::split; ++turn) {
      const Vectors d = vectors_of(places[turn]) - place;
      const bool is_repeat = shift == 0 && other_slot <= tile.own_slot(turn);
      if (dot(d, d) >= reach || slots[turn].atom < 0 || partner.atom < 0 || is_repeat) continue;
      const std::array<Vectors, 2> pair = interact(job, slots[turn], partner, d, places[turn].w * other.w);
      pulls[turn] = pulls[turn] + pair[0];
      push = push - pair[0];
      // Without the tally, the compiler drops these.
      energies = energies + pair[1];
      virial.add(d, pair[0]);
    }
    push = warp.template sum<Lane::size>(push);
    // Three of the lanes that now have the sum take an axis each.
    const int axis = warp.lane() / Lane::size;
    if (axis < 3 && partner.atom >= 0)
      add_fixed(job.sums.forces[3 * partner.atom + axis], axis == 0 ? push.x : (axis == 1 ? push.y : push.z));
  }
  DRUSE_UNROLL
  for (int turn = 0; turn < Lane::split; ++turn) {
    const Vectors pull = warp.template sum<1, Lane::size>(pulls[turn]);
    if (warp.lane() % Lane::size == 0 && slots[turn].atom >= 0) add_three(job.sums.forces, slots[turn].atom, pull);
  }
  if (!IsGeneral || job.sums.tally == nullptr) return;
  energies = warp.sum(energies);
  virial = warp.sum(virial);
  if (warp.lane() > 0) return;
  add_energy(job.sums.tally, Term::coulomb, energies.x);
  add_energy(job.sums.tally, Term::lennard_jones, energies.y);
  virial.add_to(job.sums.tally);
}

}  // namespace druse::gpu::DRUSE_BACK_END

DRUSE_KERNEL(PlaceClusters)
DRUSE_KERNEL(SearchClusters)
DRUSE_KERNEL(PruneClusters)
DRUSE_KERNEL(ClusterForces<false>)
DRUSE_KERNEL(ClusterForces<true>)
