#pragma once

#include "engines/engine.hpp"

namespace druse {

/// A cheap engine's second derivatives of the enthalpy, in the Coordinates of this structure, for a dear relaxation to
/// start from. Modes that it finds unstable or very soft are made stiffer. Empty if there are too many coordinates.
Eigen::MatrixXd curvature_of(Engine& engine, const Structure& structure, const Symmetry& symmetry, double pressure);

}  // namespace druse
