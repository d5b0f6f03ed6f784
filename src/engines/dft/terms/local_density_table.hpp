#pragma once

#include "pseudo/functional.hpp"

namespace druse {

/// What the LDA's kernel gives without spin, from cubics through its values, which is far faster. They are
/// within 1e-9 of it, relatively, but for the 1% of densities around Perdew and Zunger's small step at r_s = 1.
XcKernel::Values tabulated_local_density(const Eigen::ArrayXd& density);

}  // namespace druse
