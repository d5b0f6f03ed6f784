#pragma once

#include "gpu/device.hpp"

namespace druse::gpu {

/// Tries each of a warp's primitives, on one number and one source lane for each lane of each warp.
struct WarpProbe {
  using Runs = PerWarp;

  struct Result {
    double shuffled, mirrored, sum, largest, sum_of_eight, sum_across_eights;
    int positives, positives_before, is_source_positive;
  };

  const double* values;
  const int* sources;
  Result* results;
};

/// How many of the results of random warps differ from what plain loops give.
int count_warp_errors(const DevicePtr& device);

}  // namespace druse::gpu
