#include "engines/molecular/pairs/pair_list.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/molecular/pairs/pair_list.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::molecular::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace simd = druse::HWY_NAMESPACE;

/// What is left of a column near the one that is searched, as that is walked along x.
struct NearColumn {
  int next, end;
  float reach;  ///< along x
};

std::vector<NearColumn> columns_near(const ClusterGrid& grid, int own, float reach) {
  const ClusterGrid::Bounds bounds = grid.columns[own].bounds;
  std::vector<NearColumn> near;
  near.reserve(64);
  for (const ClusterGrid::Slab& slab : grid.slabs) {
    if (slab.low > bounds.high[2] + reach || slab.high < bounds.low[2] - reach) continue;
    for (int i = std::max(slab.first, own); i < slab.end; ++i) {
      const ClusterGrid::Column& other = grid.columns[i];
      const auto gap = [&](int axis) {
        return std::max({other.bounds.low[axis] - bounds.high[axis], bounds.low[axis] - other.bounds.high[axis], 0.0F});
      };
      const float left = square(reach) - square(gap(1)) - square(gap(2));
      if (left > 0 && other.first < other.end) near.push_back({other.first, other.end, std::sqrt(left)});
    }
  }
  return near;
}

/// Starts a row with the cluster itself and with those that hold excluded atoms.
void add_masked_partners(const ClusterGrid& grid, const Exclusions& exclusions, PairList::Row& row, PairList& list) {
  const auto mask_of = [&](int partner) -> PairMask& {
    const int* first = &list.partners[row.first];
    const auto place = std::find(first, first + row.masked, partner) - first;
    if (place == row.masked) {
      grow(list.partners, row.first + row.masked + 1);
      list.partners[row.first + row.masked++] = partner;
      list.masks.emplace_back();
    }
    return list.masks[row.first_mask + place];
  };
  const int size = grid.size;
  const auto bit = [size](int i, int j) { return std::uint64_t{1} << static_cast<unsigned>(i * size + j); };
  std::uint64_t above_diagonal = 0;
  for (int i = 0; i < size; ++i) above_diagonal |= (bit(0, size) - bit(0, i + 1)) * bit(i, 0);
  mask_of(row.cluster) = {above_diagonal, above_diagonal};
  for (int i = 0; i < size; ++i) {
    const int atom = grid.atoms[row.cluster * size + i];
    for (const int other : exclusions.of(atom)) {
      const int slot = grid.slots[other];
      const Point shift = grid.turns[atom] - grid.turns[other];
      const int partner = dot(shift, shift) == 0 ? slot / size : grid.image_of(slot / size, shift);
      if (partner >= row.cluster) mask_of(partner).seen &= ~bit(i, slot % size);
    }
  }
}

}  // namespace

void search_column(const ClusterGrid& grid, const Exclusions& exclusions, int column, float reach, PairList& list) {
  constexpr int lanes = simd::lanes<float>;
  const hn::RebindToSigned<simd::Tag<float>> integers;
  std::vector<NearColumn> near = columns_near(grid, column, reach);
  std::size_t most = lanes + PairList::padding;
  for (const NearColumn& other : near) most += other.end - other.next;
  const float* lowest = grid.envelope.low.data();
  const float* highest = grid.envelope.high.data();

  for (int cluster = grid.columns[column].first; cluster < grid.columns[column].end; ++cluster) {
    PairList::Row row{cluster, 0, 0, list.used, list.masks.size()};
    grow(list.partners, row.first + 1);
    add_masked_partners(grid, exclusions, row, list);
    grow(list.partners, row.first + row.masked + most);
    int* const first = &list.partners[row.first];
    int* end = first + row.masked;
    const ClusterGrid::Bounds bounds = grid.bounds_of(cluster);
    const auto gap = [&](int axis, int others) HWY_ATTR {
      const auto& [low, high] = grid.extents[axis];
      return hn::ZeroIfNegative(hn::Max(simd::load(&low[others]) - simd::all<float>(bounds.high[axis]),
                                        simd::all<float>(bounds.low[axis]) - simd::load(&high[others])));
    };
    near[0].next = cluster + 1;
    for (NearColumn& other : near) {
      for (int j = other.next; j < other.end && lowest[j] < bounds.high[0] + other.reach; j += lanes) {
        const auto is_there = hn::FirstN(simd::Tag<float>(), other.end - j);
        const simd::Pack3<float> gaps{gap(0, j), gap(1, j), gap(2, j)};
        const auto is_near = hn::And(is_there, simd::dot(gaps, gaps) < simd::all<float>(square(reach)));
        hn::StoreU(hn::Compress(hn::Iota(integers, j), hn::RebindMask(integers, is_near)), integers, end);
        end += hn::CountTrue(simd::Tag<float>(), is_near);
        const auto is_passed = simd::load(highest + j) < simd::all<float>(lowest[cluster] - other.reach);
        other.next += static_cast<int>(hn::CountTrue(simd::Tag<float>(), hn::And(is_there, is_passed)));
      }
    }
    // The partners rise, so those that have a mask already are quickly found.
    for (const int masked : std::span(first + 1, row.masked - 1)) {
      int* const again = std::lower_bound(first + row.masked, end, masked);
      if (again != end && *again == masked) end = std::copy(again + 1, end, again);
    }
    list.close(row, end, grid.clusters);
  }
}

}  // namespace druse::molecular::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace druse::molecular {

HWY_EXPORT(search_column);

void search_column(const ClusterGrid& grid, const Exclusions& exclusions, int column, float reach, PairList& list) {
  HWY_DYNAMIC_DISPATCH(search_column)(grid, exclusions, column, reach, list);
}

Exclusions::Exclusions(const Topology& topology) : starts_(1) {
  topology.for_each_molecule([&](const Molecule& molecule, int first) {
    for (const std::vector<int>& others : molecule.exclusions) {
      for (const int other : others) others_.push_back(first + other);
      starts_.push_back(others_.size());
    }
  });
}

}  // namespace druse::molecular
#endif
