#include "waves/gpu/wave-inl.hpp"

namespace druse::gpu::DRUSE_BACK_END {

constexpr double root_half = root_two / 2;

template <class T>
DRUSE_DEVICE void run(const FillSphere<T>& job, Item item) {
  const Sphere<T>& sphere = job.sphere;
  const std::int64_t wave = item.index / sphere.lanes;
  const auto band_at = [&](int offset) {
    const int band = sphere.first_band + offset + static_cast<int>(item.index % sphere.lanes);
    if (band >= sphere.end_band) return Wave<T>::zero();
    return Wave<T>::at(job.psi, wave, band) * (job.amplitudes != nullptr ? job.amplitudes[band] : 1);
  };
  if (!sphere.is_real) {
    sphere.points[item.index] = band_at(0).pair();
    return;
  }
  const T share = wave == 0 && sphere.has_origin ? 1 : static_cast<T>(root_half);
  const Wave<T> a = band_at(0) * share;
  const Wave<T> b = band_at(sphere.lanes) * share;
  sphere.points[item.index] = a.plus_i(b).pair();
  sphere.points[item.index + std::int64_t{sphere.waves} * sphere.lanes] = {a.re + b.im, b.re - a.im};
}

template <class T>
DRUSE_DEVICE void run(const EmptySphere<T>& job, Item item) {
  const Sphere<T>& sphere = job.sphere;
  const std::int64_t wave = item.index / sphere.lanes;
  const auto put = [&](int offset, Wave<T> value) {
    const int band = sphere.first_band + offset + static_cast<int>(item.index % sphere.lanes);
    if (band < sphere.end_band)
      (value + Wave<T>::at(job.psi, wave, band) * job.kinetic[wave]).store(job.result, wave, band);
  };
  const auto own = Wave<T>::of(sphere.points[item.index]);
  if (!sphere.is_real) return put(0, own);
  const bool is_origin = wave == 0 && sphere.has_origin;
  const auto other =
      is_origin ? own : Wave<T>::of(sphere.points[item.index + std::int64_t{sphere.waves} * sphere.lanes]);
  const T share = static_cast<T>(is_origin ? 0.5 : root_half);
  put(0, Wave<T>{own.re + other.re, own.im - other.im} * share);
  put(sphere.lanes, Wave<T>{own.im + other.im, other.re - own.re} * share);
}

/// A line in shared memory, as [slot][lane of the group]. A thread has one lane, and every so many points.
template <class T>
class SharedLine {
 public:
  using Job = TransformLines<T>;

  DRUSE_DEVICE SharedLine(const Job& job, Block& block, int line)
      : job_(job),
        block_(block),
        line_(line),
        group_(job.lanes_in_a_group),
        first_(block.thread() / group_),
        workers_(PerBlock::threads / group_),
        values_(block.shared<Pair<T>>() + block.thread() % group_) {}

  DRUSE_DEVICE void transform(int first_lane) {
    const int lane = first_lane + block_.thread() % group_;
    const bool is_there = lane < job_.lanes;
    for (int i = first_; i < job_.length; i += workers_) {
      const bool is_back = job_.step == LineStep::backward;
      const Pair<T>* from = is_back ? wide_place(i) : narrow_place(i);
      at(is_back ? job_.output_slots[i] : i) = is_there && from != nullptr ? from[lane] : Pair<T>{0, 0};
    }
    block_.barrier();
    for (int pass = 0; job_.step != LineStep::backward && pass < job_.pass_count; ++pass)
      run_pass(job_.passes[pass], false);
    if (job_.step == LineStep::to_density) return add_density();
    if (job_.step == LineStep::forward) {
      for (int i = first_; i < job_.length && is_there; i += workers_) wide_place(i)[lane] = at(job_.output_slots[i]);
      return;
    }
    if (job_.step == LineStep::through_potential) {
      for (int i = first_; i < job_.length; i += workers_) {
        Pair<T>& value = at(job_.output_slots[i]);
        value = (Wave<T>::of(value) * job_.potential[std::int64_t{line_} * job_.length + i]).pair();
      }
      block_.barrier();
    }
    for (int pass = job_.pass_count - 1; pass >= 0; --pass) run_pass(job_.passes[pass], true);
    for (int i = first_; i < job_.length && is_there; i += workers_) {
      if (Pair<T>* to = narrow_place(i)) to[lane] = at(i);
    }
  }

 private:
  DRUSE_DEVICE Pair<T>& at(int slot) { return values_[slot * group_]; }

  [[nodiscard]] DRUSE_DEVICE Pair<T>* narrow_place(int i) const {
    const std::int64_t entry = job_.table[line_ / job_.minors * job_.length + i];
    return entry < 0 ? nullptr
                     : job_.narrow + (entry * job_.narrow_step + line_ % job_.minors * job_.narrow_minor) * job_.lanes;
  }

  [[nodiscard]] DRUSE_DEVICE Pair<T>* wide_place(int i) const {
    const std::int64_t point =
        line_ / job_.minors * job_.wide_major + line_ % job_.minors * job_.wide_minor + i * job_.wide_step;
    return job_.wide + point * job_.lanes;
  }

  /// A thread takes all lanes of a point, each from a different one on, so that their banks differ.
  DRUSE_DEVICE void add_density() {
    for (int i = block_.thread(); i < job_.length; i += PerBlock::threads) {
      const Pair<T>* const point = block_.shared<Pair<T>>() + job_.output_slots[i] * group_;
      T sum = 0;
      for (int lane = 0; lane < group_; ++lane) sum += Wave<T>::of(point[(lane + i) % group_]).norm();
      job_.density[std::int64_t{line_} * job_.length + i] += sum;
    }
    block_.barrier();
  }

  /// The way back is the adjoint: the same with the parts swapped, and the twiddles first.
  template <int Radix>
  DRUSE_DEVICE void run_butterflies(const typename Job::Pass& pass, bool is_back) {
    for (int first = first_ * Radix; first < pass.butterflies * Radix; first += workers_ * Radix) {
      std::array<Wave<T>, Radix> x;
      const auto twiddle = [&] {
        if (pass.twiddles == nullptr) return;
        DRUSE_UNROLL
        for (int leg = 1; leg < Radix; ++leg)
          x[leg] = x[leg].turned(pass.twiddles[2 * (first + leg)], pass.twiddles[2 * (first + leg) + 1]);
      };
      DRUSE_UNROLL
      for (int leg = 0; leg < Radix; ++leg) {
        const auto value = Wave<T>::of(at(pass.slots[first + leg]));
        x[leg] = is_back ? value.swapped() : value;
      }
      if (is_back) twiddle();
      butterfly(x);
      if (!is_back) twiddle();
      DRUSE_UNROLL
      for (int leg = 0; leg < Radix; ++leg) at(pass.slots[first + leg]) = (is_back ? x[leg].swapped() : x[leg]).pair();
    }
  }

  template <int... Radix>
  DRUSE_DEVICE void run_any(const typename Job::Pass& pass, bool is_back) {
    ((pass.radix == Radix ? run_butterflies<Radix>(pass, is_back) : void()), ...);
  }

  DRUSE_DEVICE void run_pass(const typename Job::Pass& pass, bool is_back) {
    run_any<2, 3, 4, 5, 6, 8, 9, 10, 12, 16>(pass, is_back);
    block_.barrier();
  }

  const Job& job_;
  Block& block_;
  int line_, group_, first_, workers_;
  Pair<T>* values_;
};

template <class T>
DRUSE_DEVICE void run(const TransformLines<T>& job, Block& block) {
  const int groups = (job.lanes + job.lanes_in_a_group - 1) / job.lanes_in_a_group;
  const bool takes_all = job.step == LineStep::to_density;
  SharedLine<T> line(job, block, takes_all ? block.index() : block.index() / groups);
  const int first = takes_all ? 0 : block.index() % groups;
  for (int group = first; group < (takes_all ? groups : first + 1); ++group)
    line.transform(group * job.lanes_in_a_group);
}

}  // namespace druse::gpu::DRUSE_BACK_END

DRUSE_IN_BOTH_PRECISIONS(FillSphere)
DRUSE_IN_BOTH_PRECISIONS(EmptySphere)
DRUSE_IN_BOTH_PRECISIONS(TransformLines)
