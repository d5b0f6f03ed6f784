#include "waves/real_transform.hpp"

#include <fftw3.h>

#include <algorithm>
#include <array>
#include <mutex>

namespace druse {
namespace {

/// Of FFTW's functions, only those that execute a plan may be called from several threads.
std::mutex planner_mutex;

void destroy(fftw_plan plan) {
  const std::scoped_lock lock(planner_mutex);
  fftw_destroy_plan(plan);
}

}  // namespace

int smooth_size(int wanted) {
  for (int size = std::max(wanted, 1);; ++size) {
    int rest = size;
    for (const int factor : {2, 3, 5}) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return size;
  }
}

RealTransform::RealTransform(const IntVec3& size, int spare)
    : size_(size),
      row_length_(padded(size.z() + std::max(spare, 2), 8)),
      values_(static_cast<std::size_t>(size.x()) * size.y() * row_length_),
      forward_(nullptr, destroy),
      backward_(nullptr, destroy) {
  const std::array real_shape = {size.x(), size.y(), row_length_};
  const std::array complex_shape = {size.x(), size.y(), row_length_ / 2};
  auto* coefficients = reinterpret_cast<fftw_complex*>(values_.data());
  const std::scoped_lock lock(planner_mutex);
  forward_.reset(fftw_plan_many_dft_r2c(3, size.data(), 1, values_.data(), real_shape.data(), 1, 0, coefficients,
                                        complex_shape.data(), 1, 0, FFTW_ESTIMATE));
  backward_.reset(fftw_plan_many_dft_c2r(3, size.data(), 1, coefficients, complex_shape.data(), 1, 0, values_.data(),
                                         real_shape.data(), 1, 0, FFTW_ESTIMATE));
}

void RealTransform::to_coefficients() { fftw_execute(forward_.get()); }
void RealTransform::to_values() { fftw_execute(backward_.get()); }

}  // namespace druse
