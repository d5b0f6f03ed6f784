// One interaction in each lane. Form has the formulas.
#include "engines/molecular/bonded/listed_forces.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/molecular/bonded/listed_kernels.cpp"
#include <hwy/foreach_target.h>

#include "engines/molecular/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::molecular::HWY_NAMESPACE {
namespace {

constexpr float pi = std::numbers::pi_v<float>;
constexpr float least_square = 1e-20F;  // keeps straight angles finite

/// atan2(sine, cosine), by the series of atan within pi / 8 of 0 or pi / 4.
Floats angle_of(Floats sine, Floats cosine) {
  const Floats y = sine < 0 ? -sine : sine;
  const Floats x = cosine < 0 ? -cosine : cosine;
  const Floats low = y < x ? y : x;
  const Floats high = larger(y < x ? x : y, least_square);
  const auto is_far = low > 0.4142F * high;
  const Floats t = (is_far ? low - high : low) / (is_far ? low + high : high);
  Floats series{};
#pragma GCC unroll 8
  for (int n = 15; n > 0; n -= 2) series = 1.0F / static_cast<float>(n) - t * t * series;
  Floats angle = is_far ? pi / 4 + t * series : t * series;
  angle = y < x ? angle : pi / 2 - angle;
  angle = cosine < 0 ? pi - angle : angle;
  return sine < 0 ? -angle : angle;
}

/// One vector of a list's interactions.
class Batch {
 public:
  Batch(const InteractionList& list, const ListedJob& job, std::size_t first)
      : list_(list),
        job_(job),
        atoms_(&list.atoms[first / widest_vector * widest_vector * atoms_of(list.form) + first % widest_vector]),
        parameters_(
            &list.parameters[first / widest_vector * widest_vector * list.parameters_each + first % widest_vector]),
        count_(std::min(lanes, list.count - static_cast<int>(first))) {}

  /// Adds the forces, and returns the energies but for Coulomb's.
  Floats evaluate(Floats& coulomb) const {
    switch (atoms_of(list_.form)) {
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

  [[nodiscard]] HWY_NOINLINE Vectors position(std::ptrdiff_t atom) const {
    return gather(job_.positions, atoms_ + atom * widest_vector);
  }
  HWY_NOINLINE void push(std::ptrdiff_t atom, const Vectors& force) const {
    scatter(force, job_.forces, atoms_ + atom * widest_vector);
  }
  [[nodiscard]] Floats parameter(std::ptrdiff_t which) const {
    return read<Floats>(parameters_ + which * widest_vector);
  }

  Floats two_atoms(Floats& coulomb) const {
    const Vectors d = position(0) - position(1);
    const Floats squared = dot(d, d);
    const Floats inverse = inverse_root(larger(squared, 1e-6F));
    Floats energy;
    Floats force;  // over the distance
    if (list_.form == Form::harmonic_bond) {
      const Floats stretch = root(squared) - parameter(0);
      energy = 0.5F * parameter(1) * stretch * stretch;
      force = -parameter(1) * stretch * inverse;
    } else if (list_.form == Form::quartic_bond) {
      const Floats stretch = squared - parameter(0) * parameter(0);
      energy = 0.25F * parameter(1) * stretch * stretch;
      force = -parameter(1) * stretch;
    } else {
      const Floats inverse6 = (inverse * inverse * inverse) * (inverse * inverse * inverse);
      const Floats dispersion = parameter(0) * inverse6;
      const Floats repulsion = parameter(1) * inverse6 * inverse6;
      const Floats electric = job_.coulomb_factor * parameter(2) * inverse;
      coulomb += electric;
      energy = repulsion - dispersion;
      force = (12 * repulsion - 6 * dispersion + electric) * inverse * inverse;
    }
    push(0, force * d);
    push(1, -force * d);
    return energy;
  }

  [[nodiscard]] Floats three_atoms() const {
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
    if (list_.form == Form::harmonic_angle) {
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

  [[nodiscard]] Dihedral dihedral_from(int first) const {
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
  void twist(const Dihedral& angle, Floats slope) const {
    const Vectors on_i = (-slope * angle.outer_m) * angle.m;
    const Vectors on_l = (slope * angle.outer_n) * angle.n;
    const Vectors passed = angle.foot_i * on_i - angle.foot_l * on_l;
    push(angle.first, on_i);
    push(angle.first + 1, passed - on_i);
    push(angle.first + 2, -(passed + on_l));
    push(angle.first + 3, on_l);
  }

  [[nodiscard]] Floats four_atoms() const {
    const Dihedral angle = dihedral_from(0);
    if (list_.form == Form::harmonic_dihedral) {
      constexpr float shifter = 12582912;
      Floats turn = angle_of(angle.sine, angle.cosine) - parameter(0);
      turn -= 2 * pi * ((turn / (2 * pi) + shifter) - shifter);
      twist(angle, parameter(1) * turn);
      return 0.5F * parameter(1) * turn * turn;
    }
    Floats energy = parameter(0);
    Floats slope{};
    Floats cosine = angle.cosine;
    Floats sine = angle.sine;
    for (std::ptrdiff_t n = 1; 2 * n < list_.parameters_each; ++n) {
      energy += parameter(2 * n) * cosine + parameter(2 * n + 1) * sine;
      slope += static_cast<float>(n) * (parameter(2 * n + 1) * cosine - parameter(2 * n) * sine);
      const Floats next = cosine * angle.cosine - sine * angle.sine;
      sine = sine * angle.cosine + cosine * angle.sine;
      cosine = next;
    }
    twist(angle, slope);
    return energy;
  }

  [[nodiscard]] Floats five_atoms() const {
    const Dihedral first = dihedral_from(0);
    const Dihedral second = dihedral_from(1);
    const Floats phi = angle_of(first.sine, first.cosine);
    const Floats psi = angle_of(second.sine, second.cosine);
    Floats energy{};
    Floats by_phi{};
    Floats by_psi{};
    for (int lane = 0; lane < count_; ++lane) {
      const MapSurface::Value value = job_.maps[static_cast<int>(parameters_[lane])].at(phi[lane], psi[lane]);
      energy[lane] = static_cast<float>(value.energy);
      by_phi[lane] = static_cast<float>(value.by_first);
      by_psi[lane] = static_cast<float>(value.by_second);
    }
    twist(first, by_phi);
    twist(second, by_psi);
    return energy;
  }

  const InteractionList& list_;
  const ListedJob& job_;
  const int* atoms_;
  const float* parameters_;
  int count_;
};

}  // namespace

void add_listed_forces(const InteractionList& list, const ListedJob& job, Energies& energies) {
  for (int first = 0; first < list.count; first += lanes) {
    Floats coulomb{};
    energies[list.term] += sum_of_lanes(Batch(list, job, first).evaluate(coulomb));
    if (list.form == Form::pair) energies[Term::coulomb_14] += sum_of_lanes(coulomb);
  }
}

}  // namespace druse::molecular::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace druse::molecular {

HWY_EXPORT(add_listed_forces);

void add_listed_forces(const InteractionList& list, const ListedJob& job, Energies& energies) {
  HWY_DYNAMIC_DISPATCH(add_listed_forces)(list, job, energies);
}

}  // namespace druse::molecular
#endif
