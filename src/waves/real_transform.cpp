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
      forward_planes_(nullptr, destroy),
      forward_lines_(nullptr, destroy),
      backward_lines_(nullptr, destroy),
      backward_planes_(nullptr, destroy) {
  const std::array real_shape = {size.y(), row_length_};
  const std::array complex_shape = {size.y(), row_length_ / 2};
  auto* coefficients = reinterpret_cast<fftw_complex*>(values_.data());
  const auto lines = [&, plane = size.y() * row_length_ / 2](int sign) {
    return fftw_plan_many_dft(1, size.data(), size.z() / 2 + 1, coefficients, nullptr, plane, 1, coefficients, nullptr,
                              plane, 1, sign, FFTW_ESTIMATE);
  };
  const std::scoped_lock lock(planner_mutex);
  forward_planes_.reset(fftw_plan_many_dft_r2c(2, &size.y(), 1, values_.data(), real_shape.data(), 1, 0, coefficients,
                                               complex_shape.data(), 1, 0, FFTW_ESTIMATE));
  forward_lines_.reset(lines(FFTW_FORWARD));
  backward_lines_.reset(lines(FFTW_BACKWARD));
  backward_planes_.reset(fftw_plan_many_dft_c2r(2, &size.y(), 1, coefficients, complex_shape.data(), 1, 0,
                                                values_.data(), real_shape.data(), 1, 0, FFTW_ESTIMATE));
}

void RealTransform::run_lines(const Plan& plan, Team& team) {
  team.for_pieces(size_.y(), points_in_a_piece / (size_.x() * size_.z()) + 1, [&](int first, int end) {
    for (std::size_t y = first; y < static_cast<std::size_t>(end); ++y) {
      auto* const rows = reinterpret_cast<fftw_complex*>(&values_[y * row_length_]);
      fftw_execute_dft(plan.get(), rows, rows);
    }
  });
}

void RealTransform::run_planes(bool is_forward, Team& team) {
  team.for_pieces(size_.x(), points_in_a_piece / (size_.y() * size_.z()) + 1, [&](int first, int end) {
    for (std::size_t x = first; x < static_cast<std::size_t>(end); ++x) {
      double* const plane = &values_[x * size_.y() * row_length_];
      auto* const coefficients = reinterpret_cast<fftw_complex*>(plane);
      is_forward ? fftw_execute_dft_r2c(forward_planes_.get(), plane, coefficients)
                 : fftw_execute_dft_c2r(backward_planes_.get(), coefficients, plane);
    }
  });
}

void RealTransform::to_coefficients(Team& team) {
  run_planes(true, team);
  run_lines(forward_lines_, team);
}

void RealTransform::to_values(Team& team) {
  run_lines(backward_lines_, team);
  run_planes(false, team);
}

}  // namespace druse
