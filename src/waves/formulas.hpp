// Short Fourier transforms in registers, y_k = sum_j x_j exp(2 pi i j k / n), and the preconditioner. W is a complex
// number, or a vector of them.
//
// A back end includes this inside its own namespace, after <array> and <numeric>. It defines DRUSE_FORMULA as its
// qualifiers for an inline function, and DRUSE_UNROLL. This is C++17.

// NOLINTBEGIN(modernize-use-std-numbers, modernize-use-constraints)
inline constexpr double full_turn = 6.283185307179586;
inline constexpr double root_two = 1.4142135623730951;
inline constexpr double root_three = 1.7320508075688772;
inline constexpr double golden_ratio = 1.618033988749895;

/// exp(2 pi i k / Length), by its series: not every compiler works out a constant's cosine for a device.
template <std::size_t Length>
constexpr std::array<std::array<double, 2>, Length> roots_of_unity() {
  std::array<std::array<double, 2>, Length> roots{};
  for (std::size_t k = 0; k < Length; ++k) {
    const double angle = full_turn * (static_cast<double>(k) / Length - (2 * k > Length ? 1 : 0));
    std::array<double, 2> sum = {1, 0};
    for (int n = 32; n > 0; --n) sum = {1 - sum[1] * angle / n, sum[0] * angle / n};
    roots[k] = sum;
  }
  return roots;
}

/// Times exp(2 pi i step / Length). The step is a constant once loops are unrolled.
template <int Length, class W>
DRUSE_FORMULA W times_root(const W& x, int step) {
  using T = typename W::T;
  if (step == 0) return x;
  if (4 * step == Length) return x.times_i();
  if (8 * step == Length) return x.plus_i(x) * static_cast<T>(root_two / 2);
  if (8 * step == 3 * Length) return x.minus_i(x) * static_cast<T>(-root_two / 2);
  constexpr auto roots = roots_of_unity<Length>();
  return x.turned(static_cast<T>(roots[step][0]), static_cast<T>(roots[step][1]));
}

template <class W>
DRUSE_FORMULA void butterfly(std::array<W, 1>& /*x*/) {}

template <class W>
DRUSE_FORMULA void butterfly(std::array<W, 2>& x) {
  x = {x[0] + x[1], x[0] - x[1]};
}

template <class W>
DRUSE_FORMULA void butterfly(std::array<W, 3>& x) {
  using T = typename W::T;
  const auto both = x[1] + x[2];
  const auto even = x[0] - both * T{0.5};
  const auto odd = (x[1] - x[2]) * static_cast<T>(root_three / 2);
  x = {x[0] + both, even.plus_i(odd), even.minus_i(odd)};
}

template <class W>
DRUSE_FORMULA void butterfly(std::array<W, 4>& x) {
  const auto even = x[0] + x[2];
  const auto odd = x[1] + x[3];
  const auto even_change = x[0] - x[2];
  const auto odd_change = x[1] - x[3];
  x = {even + odd, even_change.plus_i(odd_change), even - odd, even_change.minus_i(odd_change)};
}

template <class W>
DRUSE_FORMULA void butterfly(std::array<W, 5>& x) {
  using T = typename W::T;
  constexpr auto quarter_root5 = static_cast<T>((2 * golden_ratio - 1) / 4);
  constexpr auto sine_ratio = static_cast<T>(golden_ratio - 1);  // sin 144° / sin 72°
  constexpr auto sin72 = static_cast<T>(roots_of_unity<5>()[1][1]);
  const auto outer = x[1] + x[4];
  const auto inner = x[2] + x[3];
  const auto middle = x[0] - (outer + inner) * T{0.25};
  const auto even1 = middle + (outer - inner) * quarter_root5;
  const auto even2 = middle - (outer - inner) * quarter_root5;
  const auto odd1 = ((x[1] - x[4]) + (x[2] - x[3]) * sine_ratio) * sin72;
  const auto odd2 = ((x[1] - x[4]) * sine_ratio - (x[2] - x[3])) * sin72;
  x = {x[0] + (outer + inner), even1.plus_i(odd1), even2.plus_i(odd2), even2.minus_i(odd2), even1.minus_i(odd1)};
}

/// A larger prime, from the sums and differences of opposite legs.
template <class W, std::size_t Length, std::enable_if_t<Length == 7 || Length == 11 || Length == 13, bool> = true>
DRUSE_FORMULA void butterfly(std::array<W, Length>& x) {
  using T = typename W::T;
  constexpr auto roots = roots_of_unity<Length>();
  const auto in = x;
  DRUSE_UNROLL
  for (std::size_t k = 1; 2 * k < Length; ++k) {
    x[0] = x[0] + (in[k] + in[Length - k]);
    W even = in[0];
    W odd = W::zero();
    DRUSE_UNROLL
    for (std::size_t j = 1; 2 * j < Length; ++j) {
      even = even + (in[j] + in[Length - j]) * static_cast<T>(roots[j * k % Length][0]);
      odd = odd + (in[j] - in[Length - j]) * static_cast<T>(roots[j * k % Length][1]);
    }
    x[k] = even.plus_i(odd);
    x[Length - k] = even.minus_i(odd);
  }
}

/// The product of two shorter ones, joined as in LinePlan.
template <class W, std::size_t Length, std::enable_if_t<(Length > 5) && (Length % 2 == 0 || Length % 3 == 0), int> = 0>
DRUSE_FORMULA void butterfly(std::array<W, Length>& x) {
  constexpr int length = Length;
  constexpr int first = std::gcd(length, 4) > 1 ? std::gcd(length, 4) : 3;
  constexpr int second = length / first;
  constexpr bool is_coprime = std::gcd(first, second) == 1;
  std::array<std::array<W, second>, first> parts;
  DRUSE_UNROLL
  for (int j = 0; j < second; ++j) {
    std::array<W, first> legs;
    DRUSE_UNROLL
    for (int leg = 0; leg < first; ++leg) legs[leg] = x[(leg * second + j * (is_coprime ? first : 1)) % length];
    butterfly(legs);
    DRUSE_UNROLL
    for (int leg = 0; leg < first; ++leg) parts[leg][j] = times_root<length>(legs[leg], is_coprime ? 0 : j * leg);
  }
  DRUSE_UNROLL
  for (int leg = 0; leg < first; ++leg) butterfly(parts[leg]);
  DRUSE_UNROLL
  for (int k = 0; k < length; ++k) x[k] = parts[k % first][is_coprime ? k % second : k / first];
}

// NOLINTEND(modernize-use-std-numbers, modernize-use-constraints)

/// Level for waves slower than the band, and 1 / kinetic energy for fast ones. `constant` makes a V of a double.
template <class V, class Constant>
DRUSE_FORMULA V preconditioner(V kinetic, V band_kinetic, const Constant& constant) {
  const V share = constant(0.55);
  const V level = band_kinetic * share + constant(1e-3);
  return (kinetic + level) / (kinetic * kinetic + level * (level + share * kinetic));
}
