// The functions of one bond that a NEP is made of, with a bond in each lane.
#if defined(DRUSE_NEP_FUNCTIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DRUSE_NEP_FUNCTIONS_INL
#undef DRUSE_NEP_FUNCTIONS_INL
#else
#define DRUSE_NEP_FUNCTIONS_INL
#endif

#include <cmath>

#include "base/simd-inl.hpp"
#include "engines/learned/nep_model.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::HWY_NAMESPACE {

template <class T>
struct WithSlope {
  Pack<T> value, slope;
};

template <class V>
HWY_INLINE V share_between(V r, double inner, double outer) {
  using T = Lane<V>;
  return hn::Min(hn::Max((r - all<T>(inner)) * all<T>(1 / (outer - inner)), all<T>(0)), all<T>(1));
}

/// (1 + cos pi t) / 2, and its slope in r. It is exactly 0 where t is 1.
template <class V>
HWY_INLINE WithSlope<Lane<V>> cosine_switch(V t, double width) {
  using T = Lane<V>;
  const Phase<T> turned = phase(all<T>(0.5) * t);
  const auto is_inside = t < all<T>(1);
  return {hn::IfThenElseZero(is_inside, all<T>(0.5) * turned.cos + all<T>(0.5)),
          hn::IfThenElseZero(is_inside, all<T>(-std::numbers::pi / 2 / width) * turned.sin)};
}

/// Stores f_k and df_k/dr, `stride` apart.
template <class T>
HWY_INLINE void store_basis(Pack<T> r, double origin, double cutoff, int count, T* basis, T* slopes, int stride) {
  const Pack<T> t = share_between(r, origin, cutoff);
  const WithSlope<T> envelope = cosine_switch(t, cutoff - origin);
  const Pack<T> half = all<T>(0.5) * envelope.value;
  const Pack<T> half_slope = all<T>(0.5) * envelope.slope;
  const Pack<T> rest = t - all<T>(1);
  const Pack<T> x = all<T>(2) * rest * rest - all<T>(1);
  const Pack<T> x_slope = hn::IfThenElseZero(t > all<T>(0), all<T>(4 / (cutoff - origin)) * rest);
  WithSlope<T> before{x, x_slope};  // T_-1 is T_1
  WithSlope<T> now{all<T>(1), all<T>(0)};
  for (int k = 0; k < count; ++k, basis += stride, slopes += stride) {
    store(now.value * half + half, basis);
    store(now.slope * half + (now.value * half_slope + half_slope), slopes);
    const WithSlope<T> next{(x + x) * now.value - before.value,
                            (x + x) * now.slope + ((x_slope + x_slope) * now.value - before.slope)};
    before = now;
    now = next;
  }
}

/// The core and the wall of a pair, and their slope.
template <class T>
HWY_INLINE WithSlope<T> repulsion(const NepPair& pair, Pack<T> r, Pack<T> inverse_r) {
  constexpr double wall_stiffness = 100;  // eV, for a squeeze of the whole distance
  WithSlope<T> total{all<T>(0), all<T>(0)};
  const CoreRepulsion& core = pair.core;
  if (core.outer > core.inner) {
    for (std::size_t i = 0; i < core.strengths.size(); ++i) {
      const Pack<T> term = all<T>(core.strengths[i]) * inverse_r * exp(all<T>(-core.decay_rates[i]) * r);
      total = {total.value + term, total.slope - term * (all<T>(core.decay_rates[i]) + inverse_r)};
    }
    const WithSlope<T> envelope = cosine_switch(share_between(r, core.inner, core.outer), core.outer - core.inner);
    total = {total.value * envelope.value, total.slope * envelope.value + total.value * envelope.slope};
  }
  const Pack<T> ratio = all<T>(pair.wall) * inverse_r;
  const Pack<T> squeeze = hn::Max(ratio - all<T>(1), all<T>(0));
  return {total.value + all<T>(wall_stiffness) * squeeze * squeeze,
          total.slope - all<T>(2 * wall_stiffness) * squeeze * ratio * inverse_r};
}

/// Y_lm = Q_lm(z) times the real or imaginary part of (x + iy)^m, with Q_lm = rise z Q_l-1,m - fall Q_l-2,m.
struct LegendreSteps {
  using ByOrder = std::array<double, highest_nep_l + 1>;
  ByOrder first{};  ///< Q_mm
  std::array<ByOrder, highest_nep_l + 2> rise{}, fall{};

  LegendreSteps() {
    for (int m = 0; m <= highest_nep_l; ++m) {
      first[m] =
          m == 0 ? std::sqrt(0.25 / std::numbers::pi) : first[m - 1] * std::sqrt((2 * m + 1.0) / (m == 1 ? 1 : 2 * m));
      for (int l = m + 1; l <= highest_nep_l; ++l) {
        rise[l][m] = std::sqrt((4.0 * l * l - 1) / (l * l - m * m));
        fall[l][m] = l > m + 1 ? rise[l][m] / rise[l - 1][m] : 0;
      }
    }
  }
};

/// Calls visit(index, Y, gradient of Y as a polynomial) for the harmonics of unit vectors.
template <class T, class Visit>
HWY_INLINE void for_each_harmonic(const Pack3<T>& u, int top_l, const LegendreSteps& steps, Visit& visit) {
  Phase<T> power{all<T>(1), all<T>(0)};
  Phase<T> slope{all<T>(0), all<T>(0)};  // m (x + iy)^(m - 1)
  for (int m = 0; m <= top_l; ++m) {
    WithSlope<T> before{all<T>(0), all<T>(0)};
    WithSlope<T> q{all<T>(steps.first[m]), all<T>(0)};
    for (int l = m; l <= top_l; ++l) {
      if (m > 0) {
        visit(harmonic_index(l, 2 * m - 1), q.value * power.cos,
              Pack3<T>{q.value * slope.cos, hn::Neg(q.value * slope.sin), q.slope * power.cos});
        visit(harmonic_index(l, 2 * m), q.value * power.sin,
              Pack3<T>{q.value * slope.sin, q.value * slope.cos, q.slope * power.sin});
      } else if (l > 0) {
        visit(harmonic_index(l, 0), q.value, Pack3<T>{all<T>(0), all<T>(0), q.slope});
      }
      const Pack<T> rise = all<T>(steps.rise[l + 1][m]);
      const Pack<T> fall = all<T>(steps.fall[l + 1][m]);
      const WithSlope<T> next{rise * u.z * q.value - fall * before.value,
                              rise * (u.z * q.slope + q.value) - fall * before.slope};
      before = q;
      q = next;
    }
    slope = {all<T>(m + 1) * power.cos, all<T>(m + 1) * power.sin};
    power = {power.cos * u.x - power.sin * u.y, power.cos * u.y + power.sin * u.x};
  }
}

}  // namespace druse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
