#pragma once

#include "waves/gpu/device_block.hpp"

namespace druse::gpu {

/// The projectors of all species at one k-point. Their matrix is made for some atoms at a time, and goes to BLAS.
template <class T>
class DeviceProjectors {
 public:
  DeviceProjectors(DevicePtr device, const PlaneWaves& waves);

  void set(std::span<const ProjectorSet> sets);

  [[nodiscard]] int count() const { return static_cast<int>(strengths_.size()); }
  [[nodiscard]] const T* strengths() const { return strengths_.data(); }

  /// Sets the projections, or adds the projectors with those amplitudes to psi.
  void apply(const DeviceBlock<T>& psi, const DeviceBlock<T>& projections, bool is_to_orbitals) const;

  /// Column p of `pulls` is the conjugate of weight_n strength_p <beta_p|psi_n>.
  [[nodiscard]] std::vector<ProjectorSlopes> slopes(const DeviceBlock<T>& psi, const BandMatrix& pulls) const;

 private:
  struct Kind {
    int atoms, shapes, even_shapes, first_row;
    Buffer<std::uint64_t> turns;
    Buffer<T> shape_values;
  };

  /// Calls visit(projectors, first atom) for as many atoms as are worth their memory.
  template <class Visit>
  void for_each_batch(const Kind& kind, const Visit& visit) const;

  DevicePtr device_;
  const PlaneWaves& waves_;
  Buffer<int> millers_;
  Buffer<T> strengths_;
  std::vector<Kind> kinds_;
};

}  // namespace druse::gpu
