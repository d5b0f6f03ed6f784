#pragma once

#include "waves/band_engine.hpp"
#include "waves/gpu/jobs.hpp"

namespace druse::gpu {

/// (q^2 / 2 + V) psi for complex bands in the usual way, on the vendor's batched transforms of whole grids. The band
/// engine is checked and timed against it.
class PlainPotential {
 public:
  PlainPotential(const DevicePtr& device, const PlaneWaves& waves, const LocalPotential& potential,
                 const BandMatrix& psi);

  void apply() const;
  [[nodiscard]] BandMatrix result() const;

 private:
  DevicePtr device_;
  int bands_;
  Buffer<int> places_;
  Buffer<float> potential_, kinetic_;
  Buffer<Pair<float>> psi_, grids_, result_;
  std::unique_ptr<BatchTransform> transform_;
};

}  // namespace druse::gpu
