#pragma once

#include "gpu/device.hpp"

// The band engine's kernels. Blocks are [row][re, im][band], as on the CPU.
namespace druse::gpu {

template <class T>
struct Rows {
  T* values;
  int stride;  ///< from the real parts of a row to its imaginary parts
};

/// Row i of `to` is kept * to + factor * weight_i * from(row places_i, band bands_j), where what is null changes
/// nothing, and a place or a band of -1 gives zero. An item is a number of `to`.
template <class T, class From = T>
struct MixRows {
  using Runs = PerThread;

  Rows<T> to;
  Rows<const From> from;
  T kept, factor;
  const T* weights = nullptr;
  const int* places = nullptr;
  const int* bands = nullptr;
};

/// sums_i = sum over the bands of weight_band Re(a* b), on row i.
template <class T>
struct SumAlongRows {
  using Runs = PerWarp;

  Rows<const T> a, b;
  const T* weights;
  T* sums;
};

/// sums[piece][band] = sum over the piece's rows of factor |c|^2. The factor is the kinetic energy; with `levels` it is
/// the preconditioner, which is applied too.
template <class T>
struct SumDownRows {
  using Runs = PerThread;
  static constexpr int rows_in_a_piece = 32;

  Rows<T> block;
  int rows;
  const T* kinetic;
  const T* levels;
  T* sums;
};

/// The projectors of some atoms of one species.
template <class T>
struct AtomProjectors {
  int waves, shapes, even_shapes, atoms;
  bool is_real;
  const int* millers;          ///< [wave][3]
  const std::uint64_t* turns;  ///< [atom][4]: its position, and k times that, in units of 2^-64
  const T* shape_values;       ///< [wave][shape], with the root of the wave's multiplicity
};

/// As a real matrix B of [wave][re, im] by [atom][shape][re, im], or without that last index for real orbitals, so that
/// projections are B^T psi. An item is a wave, an atom and a shape.
template <class T>
struct FillProjectors {
  using Runs = PerThread;

  AtomProjectors<T> projectors;
  T* matrix;
};

/// From W_p(q) = sum_n psi_n(q) pull_np. An item is a wave and a shape, whose slope is added to.
template <class T>
struct ShapeSlopes {
  using Runs = PerThread;

  AtomProjectors<T> projectors;
  Rows<const T> pulled;
  T* slopes;
};

/// The same for [atom][piece][3], by the fractional wave vector.
template <class T>
struct PositionSlopes {
  using Runs = PerWarp;
  static constexpr int pieces = 16;

  AtomProjectors<T> projectors;
  Rows<const T> pulled;
  const T* indices;  ///< [wave][3]: the Miller index plus k
  T* slopes;
};

template <class T>
struct alignas(2 * sizeof(T)) Pair {
  T re, im;
};

/// One of a subspace's matrices, in column-major order.
struct SmallMatrix {
  Pair<double>* entries;
  int stride;
};

/// Adds a^H b, from the product of the two as real matrices, and keeps the matrix Hermitian. An item is an entry.
template <class T>
struct AddOverlap {
  using Runs = PerThread;

  const T* product;
  int a_stride, b_stride, rows;
  bool is_real;
  SmallMatrix to;
  int first_row, first_column;
};

/// Sets the diagonal to the values, or to 1 if they are null; or, if `is_read`, the values to the diagonal.
struct CopyDiagonal {
  using Runs = PerThread;

  SmallMatrix matrix;
  double* values;
  bool is_read;
};

/// Some rows and columns, with a factor for each column, laid out as by as_real(). An item is a padded entry.
template <class T>
struct LayOutCoefficients {
  using Runs = PerThread;

  SmallMatrix from;
  int first_row, rows, columns;
  const int* chosen;
  const double* factors;
  bool is_real;
  int padded_rows, padded_columns;
  T* to;
};

/// A pencil has the matrices for basis vectors of unit length.
template <class Real>
struct PencilStep {
  using Runs = PerThread;

  /// An item is an entry of the pencil, a row of L^-1, or an entry of the vectors. The rows' squared norms take the
  /// place of the values, and are NaN if H is not finite.
  enum Kind : std::uint8_t { fill, weigh_rows, take_vectors };

  Kind kind;
  Pencil<Real> pencil;
  SmallMatrix hamiltonian, overlap, vectors;
};

/// Bands on the whole sphere, as [point][lane]. A lane is a complex band, or two real ones as a + i b. For those, the
/// opposite of wave w is point `waves + w`.
template <class T>
struct Sphere {
  Pair<T>* points;
  int waves, lanes;
  int first_band, end_band;
  bool is_real, has_origin;
};

/// An item is a wave and a lane.
template <class T>
struct FillSphere {
  using Runs = PerThread;

  Sphere<T> sphere;
  Rows<const T> psi;
  const T* amplitudes;  ///< may be null
};

/// result = the sphere + kinetic * psi.
template <class T>
struct EmptySphere {
  using Runs = PerThread;

  Sphere<T> sphere;
  Rows<const T> psi;
  const T* kinetic;
  Rows<T> result;
};

enum class LineStep : std::uint8_t { forward, backward, through_potential, to_density };

/// Transforms lines between a narrow array, which lacks their zeros, and a wide one. An item is a line and a group of
/// lanes, whose values a block holds in shared memory.
template <class T>
struct TransformLines {
  using Runs = PerBlock;
  static constexpr int most_passes = 6;

  struct Pass {
    int radix, butterflies;
    const int* slots;
    const T* twiddles;  ///< null if there are none
  };

  int length, pass_count;
  Pass passes[most_passes];  // NOLINT(*-avoid-c-arrays)
  const int* outputs;        ///< the index of the result on each leg of the last pass

  /// Line l has major = l / minors and minor = l % minors. Its point i is, in units of all lanes, at
  ///   table[major * length + i] * narrow_step + minor * narrow_minor, unless the table has -1,
  /// and at major * wide_major + minor * wide_minor + i * wide_step.
  int minors;
  const int* table;
  int narrow_step, narrow_minor, wide_major, wide_minor, wide_step;

  LineStep step;
  Pair<T>* narrow;
  Pair<T>* wide;
  const T* potential;  ///< these two are by line and point
  T* density;          ///< for it, an item is a whole line
  int lanes, lanes_in_a_group;
  int shared_bytes;
};

/// The steps around whole transforms, in PlainPotential. An item is a band and a wave, or a band and a point.
struct PlainStep {
  using Runs = PerThread;
  enum Kind : std::uint8_t { pack, multiply, unpack };

  Kind kind;
  int waves, points;
  const int* places;
  const float* potential;
  const float* kinetic;
  const Pair<float>* psi;
  Pair<float>* grids;
  Pair<float>* result;
};

}  // namespace druse::gpu
