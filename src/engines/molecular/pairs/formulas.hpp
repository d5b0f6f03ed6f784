// The energy and the force of one pair within its cut-off. V is a number or a vector of them.
//
// A back end includes this inside its own namespace, after pair_constants.hpp. It defines DRUSE_FORMULA as its
// qualifiers for an inline function, DRUSE_UNROLL, and larger(V, float).

/// For an excluded pair, `inverse` and `is_seen` are 0.
template <class V>
struct Separation {
  V squared, inverse, is_seen;
};

/// The force on i is `force` times r_i - r_j.
template <class V>
struct PairResult {
  V force, energy;
};

template <int Terms, class V>
DRUSE_FORMULA V horner(const float* coefficients, V x) {
  V value = coefficients[Terms - 1] * x + coefficients[Terms - 2];
  DRUSE_UNROLL
  for (int term = Terms - 3; term >= 0; --term) value = value * x + coefficients[term];
  return value;
}

/// For charges whose product, with the Coulomb factor, is 1.
template <int Terms, class V>
DRUSE_FORMULA PairResult<V> coulomb_pair(const PairConstants& k, const Separation<V>& r) {
  const V x = r.squared - k.middle;
  const auto& force = Terms == PairConstants::quick_terms ? k.quick_force : k.screening_force;
  return {r.inverse * r.inverse * r.inverse - horner<Terms>(force.data(), x),
          r.inverse - k.coulomb_shift * r.is_seen - horner<PairConstants::most_terms>(k.screening.data(), x)};
}

/// The coefficients are 6 c6 and 12 c12.
template <class V>
DRUSE_FORMULA PairResult<V> lennard_jones_pair(const PairConstants& k, Modifier modifier, const Separation<V>& r,
                                               V dispersion, V repulsion) {
  const V inverse2 = r.inverse * r.inverse;
  const V inverse6 = inverse2 * inverse2 * inverse2;
  const V force = (repulsion * inverse6 - dispersion) * inverse6 * inverse2;
  const V energy = repulsion * (inverse6 * inverse6 * (1.0F / 12) - k.repulsion.shift * r.is_seen) -
                   dispersion * (inverse6 * (1.0F / 6) - k.dispersion.shift * r.is_seen);
  if (modifier == Modifier::shift || modifier == Modifier::none) return {force, energy};

  const V d = larger(r.squared * r.inverse - k.switch_start, 0.0F);
  if (modifier == Modifier::force_switch) {
    const V a = repulsion * k.repulsion.a - dispersion * k.dispersion.a;
    const V b = repulsion * k.repulsion.b - dispersion * k.dispersion.b;
    return {force + (a + b * d) * (d * d) * r.inverse, energy - (a * (1.0F / 3) + b * d * 0.25F) * d * d * d};
  }
  const V t = d * k.inverse_switch_width;
  const V kept = 1.0F - t * t * t * (10.0F - 15.0F * t + 6.0F * t * t);
  const V fall = 30.0F * t * t * (1.0F - t) * (1.0F - t) * k.inverse_switch_width;
  return {force * kept + energy * fall * r.inverse, energy * kept};
}
