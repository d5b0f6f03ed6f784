#include "engines/classical/stillinger_weber.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/classical/stillinger_weber.cpp"
#include <hwy/foreach_target.h>

#include "engines/classical/bond_shells-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::HWY_NAMESPACE {
namespace {

HWY_INLINE Reals power(Reals base, double exponent) {
  if (exponent == 0) return real(1);
  if (exponent == 4) return (base * base) * (base * base);
  return exp2(real(exponent) * log2(base));
}

/// Returns half of phi2, and leaves h and its slope in the slot.
HWY_INLINE Reals add_bond(const StillingerWeberEntry& entry, double range, Slot& bond) {
  const auto is_inside = get(bond.r) < real(range);
  const Reals inverse_gap = real(1) / hn::IfThenElse(is_inside, get(bond.r) - real(entry.a * entry.sigma), real(-1));
  const Reals exponent = real(entry.sigma) * inverse_gap;
  const Reals exponent_slope = hn::Neg(exponent) * inverse_gap;

  const Reals h = hn::IfThenElseZero(is_inside, exp(real(entry.gamma) * exponent));
  put(bond.radial, h);
  put(bond.radial_slope, real(entry.gamma) * exponent_slope * h);

  const Reals ratio = real(entry.sigma) * get(bond.inverse_r);
  const Reals repulsion = real(entry.big_b) * power(ratio, entry.p);
  const Reals attraction = power(ratio, entry.q);
  const Reals envelope = hn::IfThenElseZero(is_inside, real(entry.big_a * entry.epsilon / 2) * exp(exponent));
  const Reals energy = (repulsion - attraction) * envelope;
  const Reals power_slope = (real(entry.q) * attraction - real(entry.p) * repulsion) * get(bond.inverse_r);
  put(bond.d_by_length, power_slope * envelope + exponent_slope * energy);
  return energy;
}

/// Returns phi3 of one bond with each of the others.
HWY_INLINE Reals add_angles(double strength, double cos_theta0, Slot& bond, std::span<Slot> others) {
  const auto u = direction(bond);
  const Reals h = real(strength) * get(bond.radial);
  Reals per_h = real(0);
  auto turn = zero3<double>();
  for (Slot& other : others) {
    const Reals offset = dot(u, direction(other)) - real(cos_theta0);
    const Reals by_cosine = real(2) * h * offset * get(other.radial);
    per_h += offset * offset * get(other.radial);
    turn = turn + by_cosine * direction(other);
    add_turn(other, by_cosine * u);
    add(other.d_by_length, h * offset * offset * get(other.radial_slope));
  }
  add_turn(bond, turn);
  add(bond.d_by_length, real(strength) * get(bond.radial_slope) * per_h);
  return h * per_h;
}

}  // namespace

void stillinger_weber_shells(const ShellTask<StillingerWeberEntry>& task, ForceSums& sums) {
  const int i = task.type[task.species];
  for (ShellSweep sweep(task.list, task.species, task.ranges, task.shells, sums); sweep.next();) {
    Reals energy = real(0);
    for (int b = 0; b < std::ssize(task.type); ++b) {
      const int j = task.type[b];
      const StillingerWeberEntry pair = task.table(i, j, j);
      for (Slot& bond : sweep.bonds(b)) energy += add_bond(pair, task.ranges[b], bond);
      for (int c = 0; c <= b; ++c) {
        // Each angle counts once, so where (i, j, k) and (i, k, j) differ their mean keeps the order of atoms out.
        const StillingerWeberEntry& one = task.table(i, j, task.type[c]);
        const StillingerWeberEntry& other = task.table(i, task.type[c], j);
        const double strength = (one.lambda * one.epsilon + other.lambda * other.epsilon) / 2;
        for (Slot& bond : sweep.bonds(b)) {
          energy += add_angles(strength, (one.cos_theta0 + other.cos_theta0) / 2, bond,
                               {sweep.begin(c), c == b ? &bond : sweep.end(c)});
        }
      }
    }
    sweep.finish(energy);
  }
}

}  // namespace druse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace druse {

HWY_EXPORT(stillinger_weber_shells);

double StillingerWeberEntry::range(const TripletTable<StillingerWeberEntry>& table, int i, int j) {
  const StillingerWeberEntry& entry = table(i, j, j);
  if (entry.tolerance <= 0) return entry.a * entry.sigma;
  // LAMMPS ends the interaction where the exponentials fall to the tolerance, which it caps at 0.01.
  return entry.a * entry.sigma + std::min(entry.gamma, 1.0) * entry.sigma / std::log(std::min(entry.tolerance, 0.01));
}

void add_shells(const ShellTask<StillingerWeberEntry>& task, ForceSums& sums) {
  HWY_DYNAMIC_DISPATCH(stillinger_weber_shells)(task, sums);
}

}  // namespace druse
#endif
