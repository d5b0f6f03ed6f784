// Products of matrices too small for BLAS. Rows are padded, so there are no remainders.
#if defined(DRUSE_SMALL_PRODUCTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DRUSE_SMALL_PRODUCTS_INL
#undef DRUSE_SMALL_PRODUCTS_INL
#else
#define DRUSE_SMALL_PRODUCTS_INL
#endif

#include "base/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::HWY_NAMESPACE {

/// The rows of a product come in tiles of this many.
inline constexpr int row_tile = 8;

template <class T>
struct Strided {
  T* data;
  std::ptrdiff_t row_step;
  std::ptrdiff_t column_step = 1;
};

/// out = a b, or out += a b. The columns of b and out are in the lanes.
template <class T>
HWY_NOINLINE void multiply(Strided<const T> a, Strided<const T> b, Strided<T> out, std::array<int, 3> sizes,
                           bool adds) {
  const auto [rows, inner, columns] = sizes;
  for (int column = 0; column < columns; column += lanes<T>) {
    for (int row = 0; row < rows; row += row_tile) {
      T* to = out.data + row * out.row_step + column;
      const T* left = a.data + row * a.row_step;
      Pack<T> sums[row_tile];  // NOLINT(modernize-avoid-c-arrays): std::array drops a vector's attributes
#pragma GCC unroll 8
      for (int i = 0; i < row_tile; ++i) sums[i] = adds ? load(to + i * out.row_step) : all<T>(0);
      for (int k = 0; k < inner; ++k, left += a.column_step) {
        const Pack<T> right = load(b.data + k * b.row_step + column);
#pragma GCC unroll 8
        for (int i = 0; i < row_tile; ++i) sums[i] += hn::Set(Tag<T>(), left[i * a.row_step]) * right;
      }
#pragma GCC unroll 8
      for (int i = 0; i < row_tile; ++i) store(sums[i], to + i * out.row_step);
    }
  }
}

/// out = x^T m, for m as [input][output] with both padded. x must be finite up to a multiple of four.
template <class T>
HWY_NOINLINE void transform(const T* x, int inputs, const T* m, int outputs, T* out) {
  const std::ptrdiff_t stride = padded(outputs);
  for (int column = 0; column < stride; column += lanes<T>) {
    Pack<T> sums[4] = {all<T>(0), all<T>(0), all<T>(0), all<T>(0)};  // NOLINT(modernize-avoid-c-arrays)
    for (int k = 0; k < inputs; k += 4) {
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) sums[i] += hn::Set(Tag<T>(), x[k + i]) * load(m + (k + i) * stride + column);
    }
    store((sums[0] + sums[1]) + (sums[2] + sums[3]), out + column);
  }
}

template <class T>
HWY_INLINE double dot_product(const T* a, const T* b, int count) {
  Pack<T> total = all<T>(0);
  for (int i = 0; i < count; i += lanes<T>) total += load(a + i) * load(b + i);
  return sum(total);
}

}  // namespace druse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
