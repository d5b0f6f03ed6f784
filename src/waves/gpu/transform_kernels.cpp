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

/// A line of a group of lanes. A thread has one lane, and every so many butterflies. The first pass reads or writes the
/// narrow array, and the last the wide one; between passes, values are in shared memory as [slot][lane of the group].
template <class T>
class SharedLine {
 public:
  using Job = TransformLines<T>;

  DRUSE_DEVICE SharedLine(const Job& job, Block& block, int line, int first_lane)
      : job_(job),
        block_(block),
        line_(line),
        group_(job.lanes_in_a_group),
        lane_(first_lane + block.thread() % group_),
        values_(block.shared<Pair<T>>() + block.thread() % group_),
        table_(job.table + line / job.minors * job.length),
        narrow_start_(std::int64_t{line % job.minors * job.narrow_minor} * job.lanes + lane_),
        wide_start_(std::int64_t{line / job.minors * job.wide_major + line % job.minors * job.wide_minor} * job.lanes +
                    lane_) {}

  /// The way out takes turns 0 to `last`, and the way back goes on from there.
  DRUSE_DEVICE void transform() {
    const int last = job_.pass_count - 1;
    const bool returns = job_.step == LineStep::backward || job_.step == LineStep::through_potential;
    for (int turn = job_.step == LineStep::backward ? last : 0; turn <= (returns ? 2 * last : last); ++turn) {
      const int pass = turn <= last ? turn : 2 * last - turn;
      run_any<1, 2, 3, 4, 5, 6, 8, 9, 10, 12, 16>({job_.passes[pass], pass == 0, pass == last,
                                                   turn <= last && job_.step != LineStep::backward,
                                                   turn >= last && returns});
      block_.barrier();
    }
    if (job_.step == LineStep::to_density) add_density();
  }

 private:
  struct Turn {
    const typename Job::Pass& pass;
    bool is_first, is_last, goes_out, goes_back;
  };

  DRUSE_DEVICE Pair<T>& shared(int slot) { return values_[slot * group_]; }
  DRUSE_DEVICE Pair<T>& narrow(int entry) {
    return job_.narrow[narrow_start_ + std::int64_t{entry} * (job_.narrow_step * job_.lanes)];
  }
  DRUSE_DEVICE Pair<T>& wide(int i) { return job_.wide[wide_start_ + std::int64_t{i} * (job_.wide_step * job_.lanes)]; }

  /// A thread takes all lanes of a point, each from a different one on, so that their banks differ.
  DRUSE_DEVICE void add_density() {
    for (int i = block_.thread(); i < job_.length; i += PerBlock::threads) {
      const Pair<T>* const point = block_.shared<Pair<T>>() + job_.passes[job_.pass_count - 1].slots[i] * group_;
      T sum = 0;
      for (int lane = 0; lane < group_; ++lane) sum += Wave<T>::of(point[(lane + i) & (group_ - 1)]).norm();
      job_.density[std::int64_t{line_} * job_.length + job_.outputs[i]] += sum;
    }
    block_.barrier();
  }

  template <int Radix>
  using Legs = std::array<Wave<T>, Radix>;

  template <int Radix, class Work>
  static DRUSE_DEVICE void for_each_leg(const Work& work) {
    DRUSE_UNROLL
    for (int leg = 0; leg < Radix; ++leg) work(leg);
  }

  template <int Radix>
  DRUSE_DEVICE Legs<Radix> load(const Turn& turn, int first) {
    Legs<Radix> x;
    const int* const slots = turn.pass.slots + first;
    const bool is_there = lane_ < job_.lanes;
    if (turn.goes_out && turn.is_first) {
      for_each_leg<Radix>([&](int leg) {
        const int entry = table_[slots[leg]];
        x[leg] = is_there && entry >= 0 ? Wave<T>::of(narrow(entry)) : Wave<T>::zero();
      });
    } else if (!turn.goes_out && turn.is_last) {
      for_each_leg<Radix>(
          [&](int leg) { x[leg] = is_there ? Wave<T>::of(wide(job_.outputs[first + leg])) : Wave<T>::zero(); });
    } else {
      for_each_leg<Radix>([&](int leg) { x[leg] = Wave<T>::of(shared(slots[leg])); });
    }
    return x;
  }

  /// All places are read first: the compiler must assume that a store changes them.
  template <int Radix>
  DRUSE_DEVICE void store(const Turn& turn, int first, const Legs<Radix>& x) {
    std::array<int, Radix> places;
    const int* const slots = turn.pass.slots + first;
    const bool is_there = lane_ < job_.lanes;
    if (turn.goes_back && turn.is_first) {
      for_each_leg<Radix>([&](int leg) { places[leg] = is_there ? table_[slots[leg]] : -1; });
      for_each_leg<Radix>([&](int leg) {
        if (places[leg] >= 0) narrow(places[leg]) = x[leg].pair();
      });
    } else if (job_.step == LineStep::forward && turn.is_last) {
      for_each_leg<Radix>([&](int leg) { places[leg] = job_.outputs[first + leg]; });
      if (is_there) for_each_leg<Radix>([&](int leg) { wide(places[leg]) = x[leg].pair(); });
    } else {
      for_each_leg<Radix>([&](int leg) { places[leg] = slots[leg]; });
      for_each_leg<Radix>([&](int leg) { shared(places[leg]) = x[leg].pair(); });
    }
  }

  /// The way back is the adjoint: the same with the parts swapped, and the twiddles first.
  template <int Radix>
  DRUSE_DEVICE void run_butterfly(const Turn& turn, int first) {
    Legs<Radix> x = load<Radix>(turn, first);
    const auto twiddle = [&] {
      if (turn.pass.twiddles == nullptr) return;
      const auto* const own = reinterpret_cast<const Pair<T>*>(turn.pass.twiddles) + first;
      for_each_leg<Radix>([&](int leg) { x[leg] = leg == 0 ? x[0] : x[leg].turned(own[leg].re, own[leg].im); });
    };
    if (turn.goes_out) {
      butterfly(x);
      twiddle();
    }
    if (turn.goes_out && turn.goes_back) {
      const T* const potential = job_.potential + std::int64_t{line_} * job_.length;
      for_each_leg<Radix>([&](int leg) { x[leg] = x[leg] * potential[job_.outputs[first + leg]]; });
    }
    if (turn.goes_back) {
      for_each_leg<Radix>([&](int leg) { x[leg] = x[leg].swapped(); });
      twiddle();
      butterfly(x);
      for_each_leg<Radix>([&](int leg) { x[leg] = x[leg].swapped(); });
    }
    store<Radix>(turn, first, x);
  }

  template <int... Radix>
  DRUSE_DEVICE void run_any(const Turn& turn) {
    for (int i = block_.thread() / group_; i < turn.pass.butterflies; i += PerBlock::threads / group_)
      ((turn.pass.radix == Radix ? run_butterfly<Radix>(turn, i * Radix) : void()), ...);
  }

  const Job& job_;
  Block& block_;
  int line_, group_, lane_;
  Pair<T>* values_;
  const int* table_;
  std::int64_t narrow_start_, wide_start_;
};

template <class T>
DRUSE_DEVICE void run(const TransformLines<T>& job, Block& block) {
  const int groups = (job.lanes + job.lanes_in_a_group - 1) / job.lanes_in_a_group;
  const bool takes_all = job.step == LineStep::to_density;
  const int line = takes_all ? block.index() : block.index() / groups;
  const int first = takes_all ? 0 : block.index() % groups;
  for (int group = first; group < (takes_all ? groups : first + 1); ++group)
    SharedLine<T>(job, block, line, group * job.lanes_in_a_group).transform();
}

}  // namespace druse::gpu::DRUSE_BACK_END

DRUSE_IN_BOTH_PRECISIONS(FillSphere)
DRUSE_IN_BOTH_PRECISIONS(EmptySphere)
DRUSE_IN_BOTH_PRECISIONS(TransformLines)
