#pragma once

namespace druse::gpu {

/// The shape of a launch.
struct Grid {
  int blocks, threads;
  int span;  ///< how many neighbouring threads a shuffle or a vote reaches
  int shared_bytes;
};

}  // namespace druse::gpu
