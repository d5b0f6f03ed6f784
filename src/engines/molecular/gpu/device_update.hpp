#pragma once

#include "engines/molecular/bonded/constraints.hpp"
#include "engines/molecular/gpu/device_field.hpp"

namespace druse::molecular {

/// Velocities on a device, with the kick and the constrained drift. The field must outlive it.
class DeviceUpdate {
 public:
  /// The first atom that moved too far. Since then, nothing has moved.
  struct Fault {
    int atom, steps_ago;
  };

  DeviceUpdate(gpu::DevicePtr device, const DeviceField& field, std::span<const float> inverse_masses,
               const Constraints& constraints);

  void upload(const Configuration& now) const;
  [[nodiscard]] std::optional<Fault> download(Configuration& now);

  /// A kick waits for the next drift or download, so the forces must stay until then.
  void kick(float time);
  void drift(float time, float fastest);

 private:
  template <class T, class Values>
  T* kept(const Values& values);

  gpu::DevicePtr device_;
  const DeviceField& field_;
  gpu::Buffer<gpu::Float4> velocities_;
  gpu::Buffer<gpu::Fixed> fault_;
  std::vector<gpu::Buffer<std::byte>> tables_;
  gpu::MoveAtoms job_{};  ///< its step counts from the last download
};

}  // namespace druse::molecular
