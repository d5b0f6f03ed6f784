#pragma once

#include <memory>

#include "base/algebra.hpp"
#include "base/simd.hpp"
#include "base/team.hpp"

struct fftw_plan_s;

namespace druse {

/// The least size from `wanted` up whose only factors are 2, 3 and 5.
int smooth_size(int wanted);

/// The Fourier transform of a dense grid of real numbers, in place and not normalised. Value (x, y, z) is at
/// (x * size.y + y) * row_length + z. Coefficients take the same rows, for z from 0 to size.z / 2.
/// Nothing is planned by timing, so results are the same in every run.
class RealTransform {
 public:
  /// Fewer are not worth a thread.
  static constexpr int points_in_a_piece = 16'000;

  /// Each row gets at least `spare` more numbers than it has points.
  RealTransform(const IntVec3& size, int spare);

  [[nodiscard]] const IntVec3& size() const { return size_; }
  [[nodiscard]] int row_length() const { return row_length_; }
  [[nodiscard]] AlignedVector<double>& values() { return values_; }

  /// With exp(-i k.r). Threads share out the planes of one x, and those of one y, in the same pieces for any team.
  void to_coefficients(Team& team);
  void to_values(Team& team);

 private:
  using Plan = std::unique_ptr<fftw_plan_s, void (*)(fftw_plan_s*)>;

  void run_lines(const Plan& plan, Team& team);
  void run_planes(bool is_forward, Team& team);

  IntVec3 size_;
  int row_length_;
  AlignedVector<double> values_;
  Plan forward_planes_, forward_lines_, backward_lines_, backward_planes_;
};

}  // namespace druse
