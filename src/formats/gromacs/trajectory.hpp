#pragma once

#include <cstdint>
#include <span>

#include "base/files.hpp"
#include "base/point.hpp"

// A .trr or .xtc file is its frames, one after another.
namespace druse {

/// In nm, ps and kJ/mol. What is empty is left out.
struct TrajectoryFrame {
  std::int64_t step;
  double time;
  Mat3 box;
  std::span<const Point> positions, velocities, forces;
};

std::string trr_frame(const TrajectoryFrame& frame);

/// Whether the chemfiles library, which compresses the frames, can be loaded.
bool can_write_xtc();

/// The positions, rounded to 1 / precision. The library passes them through the scratch file.
std::string xtc_frame(const TrajectoryFrame& frame, double precision, const Path& scratch);

}  // namespace druse
