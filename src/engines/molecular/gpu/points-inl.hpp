// Part of the files of kernels: what the shared formulas are written in, for one thread.
#pragma once

#include "engines/molecular/gpu/jobs.hpp"
#include "gpu/kernel.hpp"

namespace druse::gpu::DRUSE_BACK_END {

using namespace molecular;  // NOLINT(*-using-namespace): the formulas' own names

using Floats = float;
using Point = Float4;

DRUSE_DEVICE float root(float x) { return std::sqrt(x); }
DRUSE_DEVICE float larger(float a, float b) { return a > b ? a : b; }

#include "engines/molecular/vectors.hpp"

DRUSE_DEVICE Vectors vectors_of(Point p) { return {p.x, p.y, p.z}; }
DRUSE_DEVICE Point point_of(Vectors v) { return {v.x, v.y, v.z, 0}; }
DRUSE_DEVICE Point operator+(Point a, Point b) { return point_of(vectors_of(a) + vectors_of(b)); }
DRUSE_DEVICE Point operator-(Point a, Point b) { return point_of(vectors_of(a) - vectors_of(b)); }
DRUSE_DEVICE Point operator*(float factor, Point a) { return point_of(factor * vectors_of(a)); }
DRUSE_DEVICE float dot(Point a, Point b) { return dot(vectors_of(a), vectors_of(b)); }
DRUSE_DEVICE Point cross(Point a, Point b) { return point_of(cross(vectors_of(a), vectors_of(b))); }
DRUSE_DEVICE Point along(const BoxVectors& box, Point turns) {
  return turns.x * box.a + turns.y * box.b + turns.z * box.c;
}

/// What is too large, or not a number, becomes large enough to stop a run.
DRUSE_DEVICE void add_fixed(Fixed& sum, float value) {
  constexpr float largest = 1e10F;
  value = value < largest ? larger(value, -largest) : largest;
  atomic_add(sum, static_cast<Fixed>(static_cast<long long>(std::rint(value * fixed_unit))));
}

DRUSE_DEVICE void add_to_tally(Fixed* tally, int index, float value) {
  const bool is_small = std::abs(value) < 1e7F;
  add_fixed(tally[is_small ? index : Sums::tally_size + index], is_small ? value : value / Sums::coarse_unit);
}

DRUSE_DEVICE float take_fixed(Fixed& sum) {
  const auto value = static_cast<long long>(sum);
  sum = 0;
  return static_cast<float>(value) * (1 / fixed_unit);
}

DRUSE_DEVICE Point take_force(Fixed* sums, std::int64_t atom) {
  return {take_fixed(sums[3 * atom]), take_fixed(sums[3 * atom + 1]), take_fixed(sums[3 * atom + 2]), 0};
}

DRUSE_DEVICE void add_three(Fixed* sums, std::int64_t index, Vectors v) {
  add_fixed(sums[3 * index], v.x);
  add_fixed(sums[3 * index + 1], v.y);
  add_fixed(sums[3 * index + 2], v.z);
}

/// One thread's share of the virial.
struct Virial {
  Vectors x{}, y{}, z{};

  DRUSE_DEVICE void add(Vectors arm, Vectors force) {
    *this = *this + Virial{force.x * arm, force.y * arm, force.z * arm};
  }
  DRUSE_DEVICE void add(Point arm, Point force) { add(vectors_of(arm), vectors_of(force)); }
  DRUSE_DEVICE Virial operator+(const Virial& other) const { return {x + other.x, y + other.y, z + other.z}; }

  DRUSE_DEVICE void add_to(Fixed* tally) const {
    const std::array<float, 9> parts = {x.x, x.y, x.z, y.x, y.y, y.z, z.x, z.y, z.z};
    DRUSE_UNROLL
    for (int i = 0; i < 9; ++i) add_to_tally(tally, term_count + i, parts[i]);
  }
};

DRUSE_DEVICE void add_energy(Fixed* tally, Term term, float energy) {
  add_to_tally(tally, static_cast<int>(term), energy);
}

}  // namespace druse::gpu::DRUSE_BACK_END
