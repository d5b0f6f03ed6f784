// The transform of one line, for a vector of bands.
#if defined(DRUSE_WAVES_LINES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DRUSE_WAVES_LINES_INL
#undef DRUSE_WAVES_LINES_INL
#else
#define DRUSE_WAVES_LINES_INL
#endif

#include <utility>

#include "waves/cpu/butterflies-inl.hpp"
#include "waves/line_plan.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::HWY_NAMESPACE {

/// Where the legs of a pass are: at these slots from the base.
template <class T>
struct Route {
  T* base;
  const int* slots;
  int ahead = 0;  ///< unless 0, a later line has its legs this many slots further on, and they are not in the cache
};

template <class D, int Radix, class T>
HWY_INLINE void fetch_ahead(const Route<T>& route, int first) {
  if (route.ahead == 0) return;
  const T* base = route.base + route.ahead * Wave<D>::slot;
#pragma GCC unroll 16
  for (int leg = 0; leg < Radix; ++leg) {
    const T* slot = base + route.slots[first + leg] * Wave<D>::slot;
    __builtin_prefetch(slot, 0, 2);
    if (sizeof(Wave<D>) > 64) __builtin_prefetch(slot + width<D>, 0, 2);
  }
}

enum class Step : std::uint8_t {
  forward,
  backward,
  through_potential,  ///< the last pass forward, times V, and the first pass back
  to_squares,         ///< the last pass forward, and |psi|^2
};

template <class T>
using PassOf = typename LinePlan<T>::Pass;

template <Step Kind, class D, class T>
HWY_INLINE void put(const Wave<D>& x, T* base, std::ptrdiff_t slot) {
  if constexpr (Kind == Step::to_squares) {
    hn::StoreU(x.norm(), D(), base + slot * width<D>);
  } else {
    (Kind == Step::forward ? x : x.swapped()).store(base + slot * Wave<D>::slot);
  }
}

template <class D, int Radix, Step Kind, class T = hn::TFromD<D>>
void run_pass(const PassOf<T>& pass, const Route<T>& source, const Route<T>& target, Route<const T> potential) {
  const Route<T> from = source;
  const Route<T> to = target;
  const int end = pass.butterflies * Radix;
  constexpr bool is_plain = Kind == Step::forward || Kind == Step::backward;
  constexpr bool goes_back = Kind == Step::backward || Kind == Step::through_potential;
  const bool is_fetching = is_plain && from.ahead + to.ahead > 0;
  const int first_twiddled = pass.untwiddled * Radix;
  const T* twiddles = pass.twiddles.data();
  for (int first = 0; first < end; first += Radix) {
    if (is_fetching) {
      fetch_ahead<D, Radix>(from, first);
      fetch_ahead<D, Radix>(to, first);
    }
    std::array<Wave<D>, Radix> x;
#pragma GCC unroll 16
    for (int leg = 0; leg < Radix; ++leg) {
      x[leg] = Wave<D>::at(from.base + from.slots[first + leg] * Wave<D>::slot);
      if (Kind == Step::backward) x[leg] = x[leg].swapped();
    }
    if (Kind != Step::backward) butterfly(x);
    if (is_plain && first >= first_twiddled) {
#pragma GCC unroll 16
      for (int leg = 1; leg < Radix; ++leg)
        x[leg] = x[leg].turned(twiddles[2 * (first + leg)], twiddles[2 * (first + leg) + 1]);
    }
    if constexpr (Kind == Step::through_potential) {
#pragma GCC unroll 16
      for (int leg = 0; leg < Radix; ++leg) x[leg] = x[leg].swapped() * potential.base[potential.slots[first + leg]];
    }
    if (goes_back) butterfly(x);
#pragma GCC unroll 16
    for (int leg = 0; leg < Radix; ++leg) put<Kind>(x[leg], to.base, to.slots[first + leg]);
  }
}

template <class D, Step Kind, std::size_t... Index>
constexpr auto passes_of_each_radix(std::index_sequence<Index...> /*indices*/) {
  return std::array{&run_pass<D, radices[Index], Kind>...};
}

/// A line's plan, with a line of scratch space for the values between passes.
template <class D, std::size_t Radices = smooth_radices, class T = hn::TFromD<D>>
class Line {
 public:
  Line(const LinePlan<T>& plan, T* scratch)
      : plan_(plan), last_(static_cast<int>(plan.passes.size()) - 1), scratch_(scratch) {}

  /// The scratch line itself, as a source in natural order.
  [[nodiscard]] HWY_INLINE Route<T> inside(int pass = 0) const { return {scratch_, plan_.passes[pass].slots.data()}; }

  HWY_INLINE void forward(Route<T> from, Route<T> to) const { run<Step::forward>(last_, all_but_last(from), to); }

  HWY_INLINE void backward(Route<T> from, Route<T> to) const {
    run<Step::backward>(last_, from, last_ == 0 ? to : inside(last_));
    back_from_last(to);
  }

  HWY_INLINE void through_potential(Route<T> from, const T* potential, Route<T> to) const {
    run<Step::through_potential>(last_, all_but_last(from), last_ == 0 ? to : inside(last_),
                                 {potential, plan_.outputs.data()});
    back_from_last(to);
  }

  /// |psi|^2 as [point][lane].
  HWY_INLINE void to_squares(Route<T> from, T* squares) const {
    run<Step::to_squares>(last_, all_but_last(from), {squares, plan_.outputs.data()});
  }

 private:
  template <Step Kind>
  HWY_INLINE void run(int pass, Route<T> from, Route<T> to, Route<const T> potential = {}) const {
    static constexpr auto by_radix = passes_of_each_radix<D, Kind>(std::make_index_sequence<Radices>());
    by_radix[plan_.passes[pass].radix_index](plan_.passes[pass], from, to, potential);
  }

  /// Returns where the last pass reads.
  [[nodiscard]] HWY_INLINE Route<T> all_but_last(Route<T> from) const {
    for (int pass = 0; pass < last_; ++pass) {
      run<Step::forward>(pass, from, inside(pass));
      from = inside(pass + 1);
    }
    return from;
  }

  HWY_INLINE void back_from_last(Route<T> to) const {
    for (int pass = last_ - 1; pass >= 0; --pass)
      run<Step::backward>(pass, inside(pass), pass == 0 ? to : inside(pass));
  }

  const LinePlan<T>& plan_;
  int last_;
  T* scratch_;
};

}  // namespace druse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
