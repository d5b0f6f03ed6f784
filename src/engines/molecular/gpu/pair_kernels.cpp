#include "engines/molecular/gpu/points-inl.hpp"

namespace druse::gpu::DRUSE_BACK_END {

#include "engines/molecular/pairs/formulas.hpp"

DRUSE_DEVICE void run(const PlaceClusters& job, Item item) {
  const int atom = job.atoms[item.index];
  Point place = job.positions[atom] + along(job.box, job.turns[atom]);
  place.w = job.charges[atom];
  job.clusters[item.index] = place;
  job.cluster_kinds[item.index] = job.kinds[atom];
}

DRUSE_DEVICE Point offset_of(const Clusters& clusters, int shift) {
  return along(clusters.box, clusters.shifts[shift]);
}

/// Fills the warp's row of some lists, in the order of the lanes.
template <class Entry, int Width>
class RowWriter {
 public:
  DRUSE_DEVICE RowWriter(const Lists<Entry>& lists, Warp<Width>& warp) : lists_(lists), warp_(warp) {}

  DRUSE_DEVICE void add_if(bool is_wanted, Entry entry) {
    const Votes<Width> votes = warp_.ballot(is_wanted);
    const int place = count_ + votes.before(warp_.lane());
    if (is_wanted && place < lists_.room) lists_.entries[std::int64_t{warp_.index()} * lists_.room + place] = entry;
    count_ += votes.count();
  }

  DRUSE_DEVICE void close() {
    if (warp_.lane() == 0) lists_.counts[warp_.index()] = count_;
  }

 private:
  const Lists<Entry>& lists_;
  Warp<Width>& warp_;
  int count_ = 0;
};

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
  RowWriter row(job.found, warp);
  for (int first = 0; first < job.column_count; first += Width) {
    const int tried = first + warp.lane();
    const Votes<Width> near = warp.ballot(
        tried < job.column_count && are_within(low, high, job.columns[tried].low, job.columns[tried].high, job.reach));
    for (int lane = near.next(0); lane < Width; lane = near.next(lane + 1)) {
      const ColumnBounds column = job.columns[first + lane];
      const Point offset = offset_of(job.clusters, column.shift);
      for (int start = column.shift == 0 && own > column.first ? own : column.first; start < column.end;
           start += Width) {
        const std::int64_t other = start + warp.lane();
        const bool is_near = other < column.end && are_within(low - offset, high - offset, job.bounds[2 * other],
                                                              job.bounds[2 * other + 1], job.reach);
        row.add_if(is_near, {static_cast<int>(other), column.shift});
      }
    }
  }
  row.close();
}

/// Few pairs have numbers that are near enough for the list to be read.
DRUSE_DEVICE bool is_excluded(const ListPartners& job, int atom, int other) {
  if (other < atom - job.spans[atom] || other > atom + job.spans[atom]) return false;
  bool is_found = false;
  for (std::size_t i = job.exclusion_starts[atom]; i < job.exclusion_starts[atom + 1]; ++i)
    is_found = is_found || job.exclusions[i] == other;
  return is_found;
}

/// A lane has one atom of the near cluster, and one of the warp's own in each turn.
template <int Width>
DRUSE_DEVICE void run(const ListPartners& job, Warp<Width>& warp) {
  constexpr int size = Tile<Width>::size;
  constexpr unsigned near_bit = 1U << 16U;
  static_assert(size <= 16);
  const int first_slot = warp.index() * size;
  const int filled = job.atom_count - first_slot < size ? job.atom_count - first_slot : size;
  RowWriter row(job.found, warp);
  for (int i = 0, count = job.near.counts[warp.index()]; i < count && i < job.near.room; ++i) {
    const NearCluster near = job.near.entries[std::int64_t{warp.index()} * job.near.room + i];
    const int slot = near.cluster * size + warp.lane() % size;
    const Point other = job.clusters.places[slot] + offset_of(job.clusters, near.shift);
    const int end = near.shift == 0 && slot - first_slot < filled ? slot - first_slot : filled;
    unsigned bits = 0;
    DRUSE_UNROLL
    for (int turn = 0; turn < Tile<Width>::split; ++turn) {
      const int own = turn * (Width / size) + warp.lane() / size;
      const Point d = job.clusters.places[first_slot + own] - other;
      if (own < end && dot(d, d) < job.reach * job.reach) bits |= near_bit;
      if (is_excluded(job, job.atoms[first_slot + own], job.atoms[slot])) bits |= 1U << static_cast<unsigned>(own);
    }
    bits = warp.template reduce<size>(bits, [](unsigned a, unsigned b) { return a | b; });
    row.add_if(warp.lane() < size && slot < job.atom_count && bits >= near_bit,
               {slot, static_cast<std::uint16_t>(bits), static_cast<std::uint8_t>(end),
                static_cast<std::uint8_t>(near.shift)});
  }
  row.close();
}

template <int Width>
DRUSE_DEVICE std::array<Point, Tile<Width>::size> places_in(const Clusters& clusters, int cluster) {
  std::array<Point, Tile<Width>::size> places;
  DRUSE_UNROLL
  for (int own = 0; own < Tile<Width>::size; ++own) places[own] = clusters.places[cluster * Tile<Width>::size + own];
  return places;
}

template <int Width>
DRUSE_DEVICE void run(const PrunePartners& job, Warp<Width>& warp) {
  const auto places = places_in<Width>(job.clusters, warp.index());
  RowWriter row(job.to, warp);
  for (int first = 0, count = job.from.counts[warp.index()]; first < count; first += Width) {
    const bool is_there = first + warp.lane() < count;
    const Partner partner =
        job.from.entries[std::int64_t{warp.index()} * job.from.room + first + (is_there ? warp.lane() : 0)];
    const Point other = job.clusters.places[partner.slot] + offset_of(job.clusters, partner.shift);
    bool is_near = false;
    DRUSE_UNROLL
    for (const Point place : places) is_near |= dot(place - other, place - other) < job.reach * job.reach;
    row.add_if(is_there && is_near, partner);
  }
  row.close();
}

/// The force over the distance, and Coulomb's and Lennard-Jones's energies. The charges include Coulomb's factor.
template <PairForm Form>
DRUSE_DEVICE Vectors interact(const PairConstants& k, float squared, bool is_seen, float charges, PairCoefficients c) {
  constexpr int terms = Form == PairForm::any ? PairConstants::most_terms : PairConstants::quick_terms;
  constexpr Modifier known = Form == PairForm::plain ? Modifier::shift : Modifier::force_switch;
  const Separation<float> r{squared, is_seen ? inverse_root(squared) : 0, is_seen ? 1.0F : 0};
  PairResult<float> coulomb = coulomb_pair<terms>(k, r);
  PairResult<float> lennard_jones =
      lennard_jones_pair(k, Form == PairForm::any ? k.modifier : known, r, c.dispersion, c.repulsion);
  if (squared >= k.coulomb_reach) coulomb = {};
  if (squared >= k.lennard_jones_reach) lennard_jones = {};
  return {charges * coulomb.force + lennard_jones.force, charges * coulomb.energy, lennard_jones.energy};
}

/// The sum over the lanes of each value: lane l gets that of value l / (Width / Count). At each step, lanes hand over
/// one half of their values and add up the other.
template <int Count, int Width, std::size_t Size>
DRUSE_DEVICE Vectors deal_sums(Warp<Width>& warp, std::array<Vectors, Size>& values) {
  constexpr int lanes = Width * Count / static_cast<int>(Size);
  if constexpr (Count == 1) {
    return warp.template sum<1, lanes>(values[0]);
  } else {
    const bool is_upper = warp.lane() % lanes >= lanes / 2;
    DRUSE_UNROLL
    for (int i = 0; i < Count / 2; ++i) {
      const Vectors low = values[i];
      const Vectors high = values[i + Count / 2];
      const auto pick = [&](Vectors a, Vectors b) {
        return Vectors{is_upper ? a.x : b.x, is_upper ? a.y : b.y, is_upper ? a.z : b.z};
      };
      values[i] = pick(high, low) + warp.shuffle_xor(pick(low, high), lanes / 2);
    }
    return deal_sums<Count / 2>(warp, values);
  }
}

template <PairForm Form, int Width>
DRUSE_DEVICE void run(const ClusterForces<Form>& job, Warp<Width>& warp) {
  constexpr int size = Tile<Width>::size;
  const PairConstants& k = job.constants;
  const float out_of_reach = larger(k.coulomb_reach, k.lennard_jones_reach);
  const int cluster = warp.index() / job.warps_for_a_row;
  const auto places = places_in<Width>(job.clusters, cluster);
  std::array<int, size> kinds;
  DRUSE_UNROLL
  for (int own = 0; own < size; ++own) kinds[own] = job.kinds[cluster * size + own];
  std::array<Vectors, size> pulls{};
  Vectors energies{};
  Virial virial;
  const Partner* const row = job.partners.entries + std::int64_t{cluster} * job.partners.room;
  for (int i = warp.index() % job.warps_for_a_row * Width + warp.lane(), count = job.partners.counts[cluster];
       i < count; i += job.warps_for_a_row * Width) {
    const Partner partner = row[i];
    const Point other = job.clusters.places[partner.slot];
    const Point place = other + offset_of(job.clusters, partner.shift);
    const float charge = k.coulomb_factor * other.w;
    const PairCoefficients* const coefficients = job.coefficients + job.kinds[partner.slot] * job.kind_count;
    Vectors push{};
    DRUSE_UNROLL
    for (int own = 0; own < size; ++own) {
      const Vectors d = vectors_of(places[own] - place);
      const float squared = own < partner.end ? larger(dot(d, d), least_squared_distance) : out_of_reach;
      const Vectors pair = interact<Form>(k, squared, (partner.excluded >> own & 1) == 0, charge * places[own].w,
                                          coefficients[kinds[own]]);
      pulls[own] = pulls[own] + pair.x * d;
      push = push + -pair.x * d;
      // Without the tally, the compiler drops these.
      energies = energies + pair;
      virial.add(d, pair.x * d);
    }
    push_slot(job.sums, partner.slot, push);
  }
  const Vectors pull = deal_sums<size>(warp, pulls);
  if (warp.lane() % (Width / size) == 0) push_slot(job.sums, cluster * size + warp.lane() / (Width / size), pull);
  if (Form != PairForm::any || job.sums.tally == nullptr) return;
  energies = warp.sum(energies);
  virial = warp.sum(virial);
  if (warp.lane() > 0) return;
  add_energy(job.sums.tally, Term::coulomb, energies.y);
  add_energy(job.sums.tally, Term::lennard_jones, energies.z);
  virial.add_to(job.sums.tally);
}

}  // namespace druse::gpu::DRUSE_BACK_END

DRUSE_KERNEL(PlaceClusters)
DRUSE_KERNEL(SearchClusters)
DRUSE_KERNEL(ListPartners)
DRUSE_KERNEL(PrunePartners)
DRUSE_KERNEL(ClusterForces<PairForm::plain>)
DRUSE_KERNEL(ClusterForces<PairForm::force_switch>)
DRUSE_KERNEL(ClusterForces<PairForm::any>)
