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

DRUSE_DEVICE Point take_force(const Sums& sums, std::int64_t atom) {
  Fixed* const x = sums.forces + sums.slots[atom];
  Fixed* const y = x + sums.stride;
  return {take_fixed(*x), take_fixed(*y), take_fixed(y[sums.stride]), 0};
}

DRUSE_DEVICE void push_slot(const Sums& sums, int slot, Vectors force) {
  Fixed* const x = sums.forces + slot;
  Fixed* const y = x + sums.stride;
  add_fixed(*x, force.x);
  add_fixed(*y, force.y);
  add_fixed(y[sums.stride], force.z);
}

DRUSE_DEVICE void push_atom(const Sums& sums, int atom, Vectors force) { push_slot(sums, sums.slots[atom], force); }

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
