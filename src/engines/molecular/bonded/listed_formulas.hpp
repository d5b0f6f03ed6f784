// What Form says. A back end includes this inside its own namespace, after vectors.hpp.

constexpr float least_square = 1e-20F;  // keeps straight angles finite

/// atan2(sine, cosine), by the series of atan within pi / 8 of 0 or pi / 4.
DRUSE_FORMULA Floats angle_of(Floats sine, Floats cosine) {
  const Floats y = sine < 0 ? -sine : sine;
  const Floats x = cosine < 0 ? -cosine : cosine;
  const Floats low = y < x ? y : x;
  const Floats high = larger(y < x ? x : y, least_square);
  const auto is_far = low > 0.4142F * high;
  const Floats t = (is_far ? low - high : low) / (is_far ? low + high : high);
  Floats series{};
  DRUSE_UNROLL
  for (int n = 15; n > 0; n -= 2) series = 1.0F / static_cast<float>(n) - t * t * series;
  Floats angle = is_far ? half_turn / 4 + t * series : t * series;
  angle = y < x ? angle : half_turn / 2 - angle;
  angle = cosine < 0 ? half_turn - angle : angle;
  return sine < 0 ? -angle : angle;
}

/// The members have position(atom), push(atom, force), parameter(which), and on_map(first, second) for the energy and
/// its two slopes.
template <class Members>
class ListedFormulas {
 public:
  DRUSE_FORMULA ListedFormulas(Members& members, Form form, int parameters, float coulomb_factor)
      : members_(members), form_(form), parameters_(parameters), coulomb_factor_(coulomb_factor) {}

  /// Adds the forces, and returns the energies but for Coulomb's.
  DRUSE_FORMULA Floats evaluate(Floats& coulomb) const {
    switch (atoms_of(form_)) {
      case 2:
        return two_atoms(coulomb);
      case 3:
        return three_atoms();
      case 4:
        return four_atoms();
      default:
        return five_atoms();
    }
  }

 private:
  /// Of atoms i, j, k and l, with m and n the normals of their two planes. It is 0 for cis.
  struct Dihedral {
    int first;
    Vectors m, n;
    Floats cosine, sine;
    Floats outer_m, outer_n;  ///< |r_kj| / m^2 and |r_kj| / n^2
    Floats foot_i, foot_l;    ///< r_ij and r_kl along r_kj, as shares of it
  };

  [[nodiscard]] DRUSE_FORMULA Vectors position(int atom) const { return members_.position(atom); }
  DRUSE_FORMULA void push(int atom, const Vectors& force) const { members_.push(atom, force); }
  [[nodiscard]] DRUSE_FORMULA Floats parameter(int which) const { return members_.parameter(which); }

  DRUSE_FORMULA Floats two_atoms(Floats& coulomb) const {
    const Vectors d = position(0) - position(1);
    const Floats squared = dot(d, d);
    const Floats inverse = inverse_root(larger(squared, 1e-6F));
    Floats energy;
    Floats force;  // over the distance
    if (form_ == Form::harmonic_bond) {
      const Floats stretch = root(squared) - parameter(0);
      energy = 0.5F * parameter(1) * stretch * stretch;
      force = -parameter(1) * stretch * inverse;
    } else if (form_ == Form::quartic_bond) {
      const Floats stretch = squared - parameter(0) * parameter(0);
      energy = 0.25F * parameter(1) * stretch * stretch;
      force = -parameter(1) * stretch;
    } else {
      const Floats inverse6 = (inverse * inverse * inverse) * (inverse * inverse * inverse);
      const Floats dispersion = parameter(0) * inverse6;
      const Floats repulsion = parameter(1) * inverse6 * inverse6;
      const Floats electric = coulomb_factor_ * parameter(2) * inverse;
      coulomb += electric;
      energy = repulsion - dispersion;
      force = (12 * repulsion - 6 * dispersion + electric) * inverse * inverse;
    }
    push(0, force * d);
    push(1, -force * d);
    return energy;
  }

  [[nodiscard]] DRUSE_FORMULA Floats three_atoms() const {
    const Vectors middle = position(1);
    Vectors u = position(0) - middle;
    Vectors v = position(2) - middle;
    const Floats inverse_u = inverse_root(larger(dot(u, u), least_square));
    const Floats inverse_v = inverse_root(larger(dot(v, v), least_square));
    u = inverse_u * u;
    v = inverse_v * v;
    const Floats cosine = dot(u, v);
    Floats bend = cosine - parameter(0);
    Floats by_cosine = parameter(1) * bend;
    if (form_ == Form::harmonic_angle) {
      const Vectors normal = cross(u, v);
      const Floats inverse_sine = inverse_root(larger(dot(normal, normal), 1e-10F));
      bend = angle_of(dot(normal, normal) * inverse_sine, cosine) - parameter(0);
      by_cosine = -parameter(1) * bend * inverse_sine;
    }
    const Vectors on_first = (by_cosine * inverse_u) * (cosine * u - v);
    const Vectors on_last = (by_cosine * inverse_v) * (cosine * v - u);
    push(0, on_first);
    push(1, -(on_first + on_last));
    push(2, on_last);
    return 0.5F * parameter(1) * bend * bend;
  }

  [[nodiscard]] DRUSE_FORMULA Dihedral dihedral_from(int first) const {
    const Vectors j = position(first + 1);
    const Vectors k = position(first + 2);
    const Vectors ij = position(first) - j;
    const Vectors kj = k - j;
    const Vectors kl = k - position(first + 3);
    const Vectors m = cross(ij, kj);
    const Vectors n = cross(kj, kl);
    const Floats inverse_m = inverse_root(larger(dot(m, m), least_square));
    const Floats inverse_n = inverse_root(larger(dot(n, n), least_square));
    const Floats inverse_axis = inverse_root(larger(dot(kj, kj), least_square));
    const Floats axis = dot(kj, kj) * inverse_axis;
    return {first,
            m,
            n,
            dot(m, n) * inverse_m * inverse_n,
            axis * dot(ij, n) * inverse_m * inverse_n,
            axis * inverse_m * inverse_m,
            axis * inverse_n * inverse_n,
            dot(ij, kj) * inverse_axis * inverse_axis,
            dot(kl, kj) * inverse_axis * inverse_axis};
  }

  /// The forces of dE/d(angle), after Bekker.
  DRUSE_FORMULA void twist(const Dihedral& angle, Floats slope) const {
    const Vectors on_i = (-slope * angle.outer_m) * angle.m;
    const Vectors on_l = (slope * angle.outer_n) * angle.n;
    const Vectors passed = angle.foot_i * on_i - angle.foot_l * on_l;
    push(angle.first, on_i);
    push(angle.first + 1, passed - on_i);
    push(angle.first + 2, -(passed + on_l));
    push(angle.first + 3, on_l);
  }

  [[nodiscard]] DRUSE_FORMULA Floats four_atoms() const {
    const Dihedral angle = dihedral_from(0);
    if (form_ == Form::harmonic_dihedral) {
      constexpr float shifter = 12582912;
      Floats turn = angle_of(angle.sine, angle.cosine) - parameter(0);
      turn -= 2 * half_turn * ((turn / (2 * half_turn) + shifter) - shifter);
      twist(angle, parameter(1) * turn);
      return 0.5F * parameter(1) * turn * turn;
    }
    Floats energy = parameter(0);
    Floats slope{};
    Floats cosine = angle.cosine;
    Floats sine = angle.sine;
    for (int n = 1; 2 * n < parameters_; ++n) {
      energy += parameter(2 * n) * cosine + parameter(2 * n + 1) * sine;
      slope += static_cast<float>(n) * (parameter(2 * n + 1) * cosine - parameter(2 * n) * sine);
      const Floats next = cosine * angle.cosine - sine * angle.sine;
      sine = sine * angle.cosine + cosine * angle.sine;
      cosine = next;
    }
    twist(angle, slope);
    return energy;
  }

  [[nodiscard]] DRUSE_FORMULA Floats five_atoms() const {
    const Dihedral first = dihedral_from(0);
    const Dihedral second = dihedral_from(1);
    const Vectors value = members_.on_map(angle_of(first.sine, first.cosine), angle_of(second.sine, second.cosine));
    twist(first, value.y);
    twist(second, value.z);
    return value.x;
  }

  Members& members_;
  Form form_;
  int parameters_;
  float coulomb_factor_;
};
