#include "engines/molecular/bonded/settle.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/molecular/bonded/settle.cpp"
#include <hwy/foreach_target.h>

#include "engines/molecular/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::molecular::HWY_NAMESPACE {

#include "engines/molecular/bonded/settle_formula.hpp"

void settle(const WaterSet& waters, int first, int end, const Point* positions, Point* velocities, float time) {
  const WaterShape shape = waters.shape();
  for (int water = first; water < end; water += lanes) {
    const int* oxygens = &waters.oxygens[water];
    const Vectors a0 = gather(positions, oxygens);
    const auto corrected =
        settled(shape, gather(positions + 1, oxygens) - a0, gather(positions + 2, oxygens) - a0,
                {gather(velocities, oxygens), gather(velocities + 1, oxygens), gather(velocities + 2, oxygens)}, time);
    for (int atom = 0; atom < 3; ++atom)
      for_each_point(corrected[atom],
                     [&](int lane, Point velocity) HWY_ATTR { velocities[oxygens[lane] + atom] = velocity; });
  }
}

}  // namespace druse::molecular::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace druse::molecular {

HWY_EXPORT(settle);

void settle(const WaterSet& waters, int first, int end, const Point* positions, Point* velocities, float time) {
  HWY_DYNAMIC_DISPATCH(settle)(waters, first, end, positions, velocities, time);
}

}  // namespace druse::molecular
#endif
