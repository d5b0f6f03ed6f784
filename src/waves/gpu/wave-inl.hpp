// Part of the files of kernels.
#pragma once

#include <array>
#include <numeric>

#include "gpu/kernel.hpp"
#include "waves/gpu/jobs.hpp"

namespace druse::gpu::DRUSE_BACK_END {

/// One thread's complex number.
template <class Real>
struct Wave {
  using T = Real;

  T re, im;

  static DRUSE_DEVICE Wave zero() { return {0, 0}; }
  static DRUSE_DEVICE Wave of(Pair<T> pair) { return {pair.re, pair.im}; }

  template <class Value>
  static DRUSE_DEVICE Wave at(Rows<Value> rows, std::int64_t row, int band) {
    return {rows.values[2 * row * rows.stride + band], rows.values[(2 * row + 1) * rows.stride + band]};
  }
  DRUSE_DEVICE void store(Rows<T> rows, std::int64_t row, int band) const {
    rows.values[2 * row * rows.stride + band] = re;
    rows.values[(2 * row + 1) * rows.stride + band] = im;
  }

  [[nodiscard]] DRUSE_DEVICE Pair<T> pair() const { return {re, im}; }
  DRUSE_DEVICE Wave operator+(const Wave& other) const { return {re + other.re, im + other.im}; }
  DRUSE_DEVICE Wave operator-(const Wave& other) const { return {re - other.re, im - other.im}; }
  DRUSE_DEVICE Wave operator*(T factor) const { return {factor * re, factor * im}; }
  [[nodiscard]] DRUSE_DEVICE Wave times_i() const { return {-im, re}; }
  [[nodiscard]] DRUSE_DEVICE Wave plus_i(const Wave& other) const { return *this + other.times_i(); }
  [[nodiscard]] DRUSE_DEVICE Wave minus_i(const Wave& other) const { return *this - other.times_i(); }
  [[nodiscard]] DRUSE_DEVICE Wave turned(T cosine, T sine) const { return (*this * cosine).plus_i(*this * sine); }
  [[nodiscard]] DRUSE_DEVICE T norm() const { return re * re + im * im; }
  [[nodiscard]] DRUSE_DEVICE Wave swapped() const { return {im, re}; }
};

#include "waves/formulas.hpp"

}  // namespace druse::gpu::DRUSE_BACK_END

// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a template
#define DRUSE_IN_BOTH_PRECISIONS(Job) DRUSE_KERNEL(Job<float>) DRUSE_KERNEL(Job<double>)
