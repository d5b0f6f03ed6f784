#include "crystal/neighbour_scan.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "crystal/neighbour_scan.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::HWY_NAMESPACE {

HWY_INLINE auto in_range(const AtomBlocks::Block& block, int lane, const Pack3<float>& origin, Pack<float> range2) {
  const auto d = Pack3<float>{load(&block.x[lane]), load(&block.y[lane]), load(&block.z[lane])} - origin;
  return dot(d, d) < range2;
}

int scan_atoms(const NeighbourScan& given, int* atoms, int* shift_indices) {
  const NeighbourScan scan = given;  // a copy, which the stores below cannot alias
  const Tag<int> integers;
  const auto range2 = all<float>(scan.range * scan.range);
  const int unshifted_lowest_rank = std::max(scan.lowest_rank, scan.unshifted_lowest_rank);
  const auto too_high = hn::Set(integers, scan.highest_rank + 1);
  int count = 0;
  for (const auto [block, shift] : scan.images) {
    const auto origin = all3(scan.position) - all3(scan.shifts[shift]);
    const auto too_low = hn::Set(integers, (shift == scan.zero_shift ? unshifted_lowest_rank : scan.lowest_rank) - 1);
    const auto itself = hn::Set(integers, shift == scan.zero_shift ? scan.centre : -1);
    for (int lane = 0; lane < AtomBlocks::width; lane += lanes<float>) {
      const auto atom = load(&scan.blocks[block].atom[lane]);
      const auto rank = load(&scan.rank_of_lane[block * AtomBlocks::width + lane]);
      const auto near = hn::RebindMask(integers, in_range(scan.blocks[block], lane, origin, range2));
      const auto taken = hn::And(hn::And(near, atom != itself), hn::And(rank > too_low, rank < too_high));
      // Not CompressStore: on Zen 4 its AVX-512 instruction is microcoded.
      store(hn::Compress(atom, taken), atoms + count);
      store(hn::Set(integers, shift), shift_indices + count);
      count += static_cast<int>(hn::CountTrue(integers, taken));
    }
  }
  return count;
}

int scan_blocks(const NeighbourScan& given, int* blocks, int* shift_indices) {
  const NeighbourScan scan = given;
  const auto range2 = all<float>(scan.range * scan.range);
  int count = 0;
  for (const auto [block, shift] : scan.images) {
    const auto origin = all3(scan.position) - all3(scan.shifts[shift]);
    auto near = in_range(scan.blocks[block], 0, origin, range2);
    for (int lane = lanes<float>; lane < AtomBlocks::width; lane += lanes<float>) {
      near = hn::Or(near, in_range(scan.blocks[block], lane, origin, range2));
    }
    blocks[count] = block;
    shift_indices[count] = shift;
    count += hn::AllFalse(Tag<float>(), near) ? 0 : 1;
  }
  return count;
}

}  // namespace druse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace druse {

HWY_EXPORT(scan_atoms);
HWY_EXPORT(scan_blocks);

int scan_atoms(const NeighbourScan& scan, int* atoms, int* shift_indices) {
  return HWY_DYNAMIC_DISPATCH(scan_atoms)(scan, atoms, shift_indices);
}

int scan_blocks(const NeighbourScan& scan, int* blocks, int* shift_indices) {
  return HWY_DYNAMIC_DISPATCH(scan_blocks)(scan, blocks, shift_indices);
}

}  // namespace druse
#endif
