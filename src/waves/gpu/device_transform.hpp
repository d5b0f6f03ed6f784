#pragma once

#include "waves/gpu/device_block.hpp"

namespace druse::gpu {

/// Takes orbitals to a grid and back, with bands in the threads. Along x it takes only the columns that meet the
/// sphere, and along y only the planes that do. Lines along z are made, used and undone in shared memory, so the whole
/// grid never exists.
template <class T>
class DeviceTransform {
 public:
  DeviceTransform(DevicePtr device, const PlaneWaves& waves, const IntVec3& size);

  [[nodiscard]] const IntVec3& size() const { return size_; }

  void apply_potential(const DeviceBlock<T>& psi, const T* potential, const T* kinetic,
                       const DeviceBlock<T>& result) const;

  /// Of the bands before `end`.
  void add_density(const DeviceBlock<T>& psi, const T* amplitudes, int end, T* density) const;

 private:
  using Lines = TransformLines<T>;

  [[nodiscard]] Lines lines_of(int length, const std::vector<int>& table);
  void run(int axis, LineStep step, int lanes, Pair<T>* narrow, Pair<T>* wide, const T* potential = nullptr,
           T* density = nullptr) const;
  void make_trips(const DeviceBlock<T>& psi, int end, const FillSphere<T>& fill, const EmptySphere<T>* empty,
                  const T* potential, T* density) const;

  DevicePtr device_;
  const PlaneWaves& waves_;
  IntVec3 size_;
  int columns_ = 0, depth_ = 0;
  std::array<Lines, 3> lines_;
  std::vector<Buffer<int>> tables_;
  std::vector<Buffer<T>> twiddles_;
};

}  // namespace druse::gpu
