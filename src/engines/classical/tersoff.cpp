#include "engines/classical/tersoff.hpp"

#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/classical/tersoff.cpp"
#include <hwy/foreach_target.h>

#include "engines/classical/bond_shells-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::HWY_NAMESPACE {
namespace {

struct Sloped {
  Reals value, slope;
};

/// 1 below R - D and 0 above R + D, joined by half a sine wave.
HWY_INLINE Sloped cutoff_function(const TersoffEntry& entry, Reals r) {
  const auto is_inside = r < real(entry.middle - entry.half_width);
  const auto is_between = hn::AndNot(is_inside, r < real(entry.middle + entry.half_width));
  const Reals step = hn::IfThenElseZero(is_inside, real(1));
  if (hn::AllFalse(Tag<double>(), is_between)) return {step, real(0)};
  const auto wave = phase((r - real(entry.middle)) * real(0.25 / entry.half_width));
  return {hn::IfThenElse(is_between, real(0.5) - real(0.5) * wave.sin, step),
          hn::IfThenElseZero(is_between, real(-std::numbers::pi / 4 / entry.half_width) * wave.cos)};
}

/// The third atom's part of zeta. Its derivatives stay in the third atom's slot.
HWY_INLINE Reals zeta_term(const TersoffEntry& entry, const Slot& bond, Slot& third) {
  const Reals offset = dot(direction(bond), direction(third)) - real(entry.cos_theta0);
  const Reals inverse = real(1) / (real(square(entry.d)) + offset * offset);
  const Reals gamma_c2 = real(entry.gamma * square(entry.c));
  Reals angular = real(entry.gamma) + real(entry.gamma * square(entry.c / entry.d)) * offset * offset * inverse;
  Reals angular_slope = real(2) * gamma_c2 * offset * inverse * inverse;
  Reals by_difference = real(0);
  if (entry.lambda3 != 0) {
    const Reals x = real(entry.lambda3) * (get(bond.r) - get(third.r));
    const Reals x_squared_or_one = entry.m == 3 ? x * x : real(1);
    const Reals exponential = exp(hn::Min(x * x_squared_or_one, real(69.0776)));  // at most 1e30, as in LAMMPS
    angular *= exponential;
    angular_slope *= exponential;
    by_difference = real(entry.m * entry.lambda3) * x_squared_or_one * angular * get(third.radial);
  }
  put(third.by_cosine, get(third.radial) * angular_slope);
  put(third.by_other_length, by_difference);
  put(third.by_length, get(third.radial_slope) * angular - by_difference);
  return get(third.radial) * angular;
}

HWY_INLINE Sloped bond_order(const TersoffEntry& entry, Reals zeta) {
  const Reals beta_zeta = real(entry.beta) * zeta;
  const auto is_positive = beta_zeta > real(1e-200);
  const Reals log_power = real(entry.n) * log2(hn::Max(beta_zeta, real(1e-200)));
  // With p = (beta zeta)^n, log(1 + p) = max(log p, 0) + log(1 + min(p, 1 / p)), which cannot overflow.
  const Reals lesser = exp2(hn::Neg(hn::Abs(log_power)));
  const Reals order = exp2(real(-0.5 / entry.n) * (hn::Max(log_power, real(0)) + log2(real(1) + lesser)));
  const Reals share = hn::IfThenElse(log_power > real(0), real(1), lesser);
  return {hn::IfThenElse(is_positive, order, real(1)),
          hn::IfThenElseZero(is_positive, real(-0.5) * order * share / ((real(1) + lesser) * zeta))};
}

/// Returns the energy of one bond, and leaves its derivatives in the slots.
HWY_INLINE Reals add_bond(const ShellTask<TersoffEntry>& task, const ShellSweep& sweep, int b, Slot& bond) {
  const int i = task.type[task.species];
  const int j = task.type[b];
  Reals zeta = real(0);
  for (int c = 0; c < std::ssize(task.type); ++c) {
    const TersoffEntry entry = task.table(i, j, task.type[c]);
    for (Slot& third : sweep.bonds(c)) {
      if (&third != &bond) zeta += zeta_term(entry, bond, third);
    }
  }
  const TersoffEntry& entry = task.table(i, j, j);
  const Sloped order = bond_order(entry, zeta);
  const Reals repulsion = real(entry.repulsion / 2) * exp(real(-entry.lambda1) * get(bond.r));
  const Reals attraction = real(entry.attraction / 2) * exp(real(-entry.lambda2) * get(bond.r));
  const Reals uncut = repulsion - order.value * attraction;
  const Reals by_zeta = hn::Neg(get(bond.radial)) * attraction * order.slope;

  Reals by_length =
      get(bond.radial_slope) * uncut +
      get(bond.radial) * (real(entry.lambda2) * order.value * attraction - real(entry.lambda1) * repulsion);
  auto turn = zero3<double>();
  for (Slot* third = sweep.begin(0); third != sweep.begin(static_cast<int>(task.type.size())); ++third) {
    if (third == &bond) continue;
    const Reals by_cosine = by_zeta * get(third->by_cosine);
    turn = turn + by_cosine * direction(*third);
    add_turn(*third, by_cosine * direction(bond));
    add(third->d_by_length, by_zeta * get(third->by_length));
    by_length += by_zeta * get(third->by_other_length);
  }
  add_turn(bond, turn);
  add(bond.d_by_length, by_length);
  return get(bond.radial) * uncut;
}

}  // namespace

void tersoff_shells(const ShellTask<TersoffEntry>& task, ForceSums& sums) {
  const int species = static_cast<int>(task.type.size());
  for (ShellSweep sweep(task.list, task.species, task.ranges, task.shells, sums); sweep.next();) {
    Reals energy = real(0);
    for (int b = 0; b < species; ++b) {
      if (sweep.bonds(b).empty()) continue;
      for (int c = 0; c < species; ++c) {
        for (Slot& third : sweep.bonds(c)) {
          const Sloped cut =
              cutoff_function(task.table(task.type[task.species], task.type[b], task.type[c]), get(third.r));
          put(third.radial, cut.value);
          put(third.radial_slope, cut.slope);
        }
      }
      for (Slot& bond : sweep.bonds(b)) energy += add_bond(task, sweep, b, bond);
    }
    sweep.finish(energy);
  }
}

}  // namespace druse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace druse {

HWY_EXPORT(tersoff_shells);

double TersoffEntry::range(const TripletTable<TersoffEntry>& table, int i, int j) {
  double longest = 0;
  for (int bonded = 0; bonded < std::ssize(table.elements); ++bonded) {
    longest = std::max(longest, table(i, bonded, j).middle + table(i, bonded, j).half_width);
  }
  return longest;
}

void add_shells(const ShellTask<TersoffEntry>& task, ForceSums& sums) {
  HWY_DYNAMIC_DISPATCH(tersoff_shells)(task, sums);
}

}  // namespace druse
#endif
