#pragma once

#include <array>
#include <cmath>
#include <numbers>

#include "base/algebra.hpp"
#include "pseudo/pseudopotential.hpp"

namespace druse {

/// A number and its gradient.
struct WithGradient {
  double value;
  Vec3 gradient = Vec3::Zero();

  WithGradient operator+(const WithGradient& b) const { return {value + b.value, gradient + b.gradient}; }
  WithGradient operator-(const WithGradient& b) const { return {value - b.value, gradient - b.gradient}; }
  WithGradient operator*(const WithGradient& b) const {
    return {value * b.value, value * b.gradient + b.value * gradient};
  }
  WithGradient operator*(double factor) const { return {factor * value, factor * gradient}; }
};

/// The real solid harmonics r^l Y_lm, at index l^2 + m with m from 0 to 2l, up to `top_l`.
template <class Number>
void solid_harmonics(const Number& x, const Number& y, const Number& z, int top_l,
                     std::array<Number, square(highest_l + 1)>& values) {
  const auto norm = [](double ratio) { return std::sqrt(ratio / std::numbers::pi); };
  values[0] = Number{norm(1.0 / 4)};
  if (top_l < 1) return;
  values[1] = x * norm(3.0 / 4);
  values[2] = y * norm(3.0 / 4);
  values[3] = z * norm(3.0 / 4);
  if (top_l < 2) return;
  const Number xx = x * x;
  const Number yy = y * y;
  const Number zz = z * z;
  values[4] = x * y * norm(15.0 / 4);
  values[5] = y * z * norm(15.0 / 4);
  values[6] = z * x * norm(15.0 / 4);
  values[7] = (xx - yy) * norm(15.0 / 16);
  values[8] = (zz * 2 - xx - yy) * norm(5.0 / 16);
  if (top_l < 3) return;
  values[9] = x * (xx - yy * 3) * norm(35.0 / 32);
  values[10] = y * (xx * 3 - yy) * norm(35.0 / 32);
  values[11] = x * y * z * norm(105.0 / 4);
  values[12] = z * (xx - yy) * norm(105.0 / 16);
  values[13] = x * (zz * 4 - xx - yy) * norm(21.0 / 32);
  values[14] = y * (zz * 4 - xx - yy) * norm(21.0 / 32);
  values[15] = z * (zz * 2 - (xx + yy) * 3) * norm(7.0 / 16);
}

}  // namespace druse
