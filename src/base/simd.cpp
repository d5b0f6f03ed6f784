#include "base/simd.hpp"

#include <hwy/targets.h>

namespace druse {

std::string simd_target_name() { return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()); }

}  // namespace druse
