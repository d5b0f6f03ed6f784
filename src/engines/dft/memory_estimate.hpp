#pragma once

#include "engines/dft/electrons.hpp"

namespace druse {

/// The most bytes that a calculation will hold, from counts alone.
double estimated_memory(const Cell& cell, const Method& method, std::span<const KMesh::Point> mesh, int threads);

}  // namespace druse
