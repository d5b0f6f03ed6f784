#include "waves/gpu/wave-inl.hpp"

namespace druse::gpu::DRUSE_BACK_END {

template <class T, class From>
DRUSE_DEVICE void run(const MixRows<T, From>& job, Item item) {
  const std::int64_t half_row = item.index / job.to.stride;
  const int column = static_cast<int>(item.index % job.to.stride);
  const std::int64_t row = job.places != nullptr ? job.places[half_row / 2] : half_row / 2;
  const int band = job.bands != nullptr ? job.bands[column] : column;
  T value = row < 0 || band < 0
                ? 0
                : job.factor * static_cast<T>(job.from.values[(2 * row + half_row % 2) * job.from.stride + band]);
  if (job.weights != nullptr) value *= job.weights[half_row / 2];
  if (job.kept != 0) value += job.kept * job.to.values[item.index];
  job.to.values[item.index] = value;
}

template <class T, int Width>
DRUSE_DEVICE void run(const SumAlongRows<T>& job, Warp<Width>& warp) {
  T sum = 0;
  for (int band = warp.lane(); band < job.a.stride; band += Width) {
    const auto a = Wave<T>::at(job.a, warp.index(), band);
    const auto b = Wave<T>::at(job.b, warp.index(), band);
    sum += (job.weights != nullptr ? job.weights[band] : 1) * (a.re * b.re + a.im * b.im);
  }
  sum = warp.sum(sum);
  if (warp.lane() == 0) job.sums[warp.index()] = sum;
}

template <class T>
DRUSE_DEVICE void run(const SumDownRows<T>& job, Item item) {
  const int band = static_cast<int>(item.index % job.block.stride);
  const int first = static_cast<int>(item.index / job.block.stride) * job.rows_in_a_piece;
  T sum = 0;
  for (int row = first; row < first + job.rows_in_a_piece && row < job.rows; ++row) {
    const auto coefficient = Wave<T>::at(job.block, row, band);
    T factor = job.kinetic[row];
    if (job.levels != nullptr) {
      factor = preconditioner(factor, job.levels[band], [](double value) { return static_cast<T>(value); });
      (coefficient * factor).store(job.block, row, band);
    }
    sum += factor * coefficient.norm();
  }
  job.sums[item.index] = sum;
}

/// exp(i q.r). The sum of the turns wraps exactly.
template <class T>
DRUSE_DEVICE Wave<T> phase_of(const AtomProjectors<T>& p, std::int64_t wave, std::int64_t atom) {
  std::uint64_t turns = p.turns[4 * atom + 3];
  for (int axis = 0; axis < 3; ++axis)
    turns += p.turns[4 * atom + axis] * static_cast<std::uint64_t>(std::int64_t{p.millers[3 * wave + axis]});
  const T angle = static_cast<T>(static_cast<std::int64_t>(turns)) * static_cast<T>(full_turn * 0x1p-64);
  return {std::cos(angle), std::sin(angle)};
}

template <class T>
DRUSE_DEVICE void run(const FillProjectors<T>& job, Item item) {
  const AtomProjectors<T>& p = job.projectors;
  const int count = p.atoms * p.shapes;
  const std::int64_t wave = item.index / count;
  const int projector = static_cast<int>(item.index % count);
  const int shape = projector % p.shapes;
  const Wave<T> value = phase_of(p, wave, projector / p.shapes) * p.shape_values[wave * p.shapes + shape];
  const Wave<T> real_part{value.re, -value.im};
  if (p.is_real)
    return (shape < p.even_shapes ? real_part : value.swapped()).store({job.matrix, count}, wave, projector);
  real_part.store({job.matrix, 2 * count}, wave, 2 * projector);
  value.swapped().store({job.matrix, 2 * count}, wave, 2 * projector + 1);
}

template <class T>
DRUSE_DEVICE Wave<T> turned_pull(const AtomProjectors<T>& p, Rows<const T> pulled, Wave<T> phase, int wave, int atom,
                                 int shape) {
  const Wave<T> turned = Wave<T>::at(pulled, wave, atom * p.shapes + shape).turned(phase.re, phase.im);
  return p.is_real && shape >= p.even_shapes ? Wave<T>{turned.im, -turned.re} : turned;
}

template <class T>
DRUSE_DEVICE void run(const ShapeSlopes<T>& job, Item item) {
  const AtomProjectors<T>& p = job.projectors;
  const int wave = static_cast<int>(item.index / p.shapes);
  T sum = 0;
  for (int atom = 0; atom < p.atoms; ++atom)
    sum += turned_pull(p, job.pulled, phase_of(p, wave, atom), wave, atom, static_cast<int>(item.index % p.shapes)).re;
  job.slopes[item.index] += sum;
}

template <class T, int Width>
DRUSE_DEVICE void run(const PositionSlopes<T>& job, Warp<Width>& warp) {
  const AtomProjectors<T>& p = job.projectors;
  const int atom = warp.index() / job.pieces;
  T sums[3] = {0, 0, 0};  // NOLINT(*-avoid-c-arrays)
  for (int wave = warp.index() % job.pieces * Width + warp.lane(); wave < p.waves; wave += job.pieces * Width) {
    const Wave<T> phase = phase_of(p, wave, atom);
    T across = 0;
    for (int shape = 0; shape < p.shapes; ++shape)
      across += p.shape_values[wave * p.shapes + shape] * turned_pull(p, job.pulled, phase, wave, atom, shape).im;
    for (int axis = 0; axis < 3; ++axis) sums[axis] += across * job.indices[3 * wave + axis];
  }
  for (int axis = 0; axis < 3; ++axis) {
    const T total = warp.sum(sums[axis]);
    if (warp.lane() == 0) job.slopes[3 * warp.index() + axis] = total;
  }
}

DRUSE_DEVICE void run(const PlainStep& job, Item item) {
  if (job.kind == PlainStep::multiply) {
    const float potential = job.potential[item.index % job.points];
    const Pair<float> value = job.grids[item.index];
    job.grids[item.index] = {potential * value.re, potential * value.im};
    return;
  }
  const std::int64_t wave = item.index % job.waves;
  Pair<float>& point = job.grids[item.index / job.waves * job.points + job.places[wave]];
  const Pair<float> psi = job.psi[item.index];
  if (job.kind == PlainStep::pack) {
    point = psi;
  } else {
    job.result[item.index] = {point.re + job.kinetic[wave] * psi.re, point.im + job.kinetic[wave] * psi.im};
  }
}

}  // namespace druse::gpu::DRUSE_BACK_END

DRUSE_IN_BOTH_PRECISIONS(MixRows)
DRUSE_IN_BOTH_PRECISIONS(SumAlongRows)
DRUSE_IN_BOTH_PRECISIONS(SumDownRows)
DRUSE_IN_BOTH_PRECISIONS(FillProjectors)
DRUSE_IN_BOTH_PRECISIONS(ShapeSlopes)
DRUSE_IN_BOTH_PRECISIONS(PositionSlopes)
DRUSE_KERNEL(PlainStep)
DRUSE_KERNEL(MixRows<float, double>)
DRUSE_KERNEL(MixRows<double, float>)
