// The matrices of a subspace.
#include "waves/gpu/wave-inl.hpp"

namespace druse::gpu::DRUSE_BACK_END {

DRUSE_DEVICE Pair<double>& entry_of(SmallMatrix matrix, std::int64_t row, std::int64_t column) {
  return matrix.entries[column * matrix.stride + row];
}

template <class T>
DRUSE_DEVICE void run(const AddOverlap<T>& job, Item item) {
  const std::int64_t i = item.index % job.rows;
  const std::int64_t j = item.index / job.rows;
  const std::int64_t row = job.first_row + i;
  const std::int64_t column = job.first_column + j;
  if (row > column) return;
  const auto part = [&](int a, int b) -> double {
    return job.product[((a * job.a_stride + i) * (job.is_real ? 1 : 2) + b) * job.b_stride + j];
  };
  Pair<double> sum = entry_of(job.to, row, column);
  sum.re += job.is_real ? part(0, 0) : part(0, 0) + part(1, 1);
  sum.im += job.is_real ? 0 : part(0, 1) - part(1, 0);
  entry_of(job.to, column, row) = {sum.re, -sum.im};
  entry_of(job.to, row, column) = sum;
}

DRUSE_DEVICE void run(const CopyDiagonal& job, Item item) {
  double& entry = entry_of(job.matrix, item.index, item.index).re;
  if (job.is_read) {
    job.values[item.index] = entry;
  } else {
    entry = job.values != nullptr ? job.values[item.index] : 1;
  }
}

template <class T>
DRUSE_DEVICE void run(const LayOutCoefficients<T>& job, Item item) {
  const std::int64_t i = item.index / job.padded_columns;
  const std::int64_t j = item.index % job.padded_columns;
  auto value = Wave<double>::zero();
  if (i < job.rows && j < job.columns)
    value = Wave<double>::of(entry_of(job.from, job.first_row + i, job.chosen[j])) * job.factors[j];
  const auto put = [&](int a, int b, double part) {
    job.to[((a * job.padded_rows + i) * (job.is_real ? 1 : 2) + b) * job.padded_columns + j] = static_cast<T>(part);
  };
  put(0, 0, value.re);
  if (job.is_real) return;
  put(0, 1, value.im);
  put(1, 0, -value.im);
  put(1, 1, value.re);
}

template <class Real>
DRUSE_DEVICE void run(const PencilStep<Real>& job, Item item) {
  const Pencil<Real>& pencil = job.pencil;
  const std::int64_t row = item.index % pencil.size;
  const std::int64_t column = item.index / pencil.size;
  const auto scale_of = [&](std::int64_t i) {
    const double norm = entry_of(job.overlap, i, i).re;
    return norm > 0 ? 1 / std::sqrt(norm) : 0;
  };
  const auto read = [&](const Real* matrix, std::int64_t i) {
    return pencil.is_complex ? Wave<double>{matrix[2 * i], matrix[2 * i + 1]} : Wave<double>{matrix[i], 0};
  };
  const auto fill = [&](Real* to, SmallMatrix from) {
    const auto value = Wave<double>::of(entry_of(from, row, column)) * (scale_of(row) * scale_of(column));
    to[pencil.is_complex ? 2 * item.index : item.index] = static_cast<Real>(value.re);
    if (pencil.is_complex) to[2 * item.index + 1] = static_cast<Real>(value.im);
  };
  if (job.kind == job.fill) {
    fill(pencil.hamiltonian, job.hamiltonian);
    fill(pencil.overlap, job.overlap);
  } else if (job.kind == job.take_vectors) {
    entry_of(job.vectors, row, column) = (read(pencil.hamiltonian, item.index) * scale_of(row)).pair();
  } else {
    double sum = 0;
    for (std::int64_t i = row; i <= row * pencil.size + row; i += pencil.size)
      sum += read(pencil.overlap, i).norm() + 0 * read(pencil.hamiltonian, i).norm();
    pencil.values[row] = static_cast<Real>(sum);
  }
}

}  // namespace druse::gpu::DRUSE_BACK_END

DRUSE_IN_BOTH_PRECISIONS(AddOverlap)
DRUSE_IN_BOTH_PRECISIONS(LayOutCoefficients)
DRUSE_IN_BOTH_PRECISIONS(PencilStep)
DRUSE_KERNEL(CopyDiagonal)
