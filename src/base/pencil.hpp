#pragma once

// Kernels' files include this too, so it is C++17.
namespace druse {

/// H c = e S c, for Hermitian matrices in column-major order. A complex entry is two numbers.
template <class Real>
struct Pencil {
  bool is_complex;
  int size;
  Real* hamiltonian;
  Real* overlap;
  Real* values;
};

/// With S = L L^H, replaces the lower triangle of S by L^-1. False if S is not positive definite.
template <class Real>
bool invert_overlap_root(const Pencil<Real>& pencil);

/// After that: finds the values, rising, and replaces H's first columns by the vectors, which are L^-H times those of
/// L^-1 H L^-H. False if that fails.
template <class Real>
bool solve_pencil(const Pencil<Real>& pencil, int columns);

}  // namespace druse
