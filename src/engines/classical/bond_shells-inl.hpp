// Fills BondShells from a neighbour list, and turns the derivatives that a potential leaves there into forces.
#if defined(DRUSE_BOND_SHELLS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DRUSE_BOND_SHELLS_INL
#undef DRUSE_BOND_SHELLS_INL
#else
#define DRUSE_BOND_SHELLS_INL
#endif

#include <algorithm>

#include "base/simd-inl.hpp"
#include "crystal/neighbours.hpp"
#include "engines/classical/bond_shells.hpp"
#include "engines/classical/force_sums.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::HWY_NAMESPACE {

using Reals = Pack<double>;
using Slot = BondShells::Slot;

HWY_INLINE Reals real(double value) { return all<double>(value); }
HWY_INLINE Reals get(const BondShells::Lanes& values) { return load(values.data()); }
HWY_INLINE void put(BondShells::Lanes& to, Reals values) { store(values, to.data()); }
HWY_INLINE void add(BondShells::Lanes& to, Reals values) { add_to(to.data(), values); }
HWY_INLINE Pack3<double> direction(const Slot& bond) { return {get(bond.x), get(bond.y), get(bond.z)}; }

HWY_INLINE void add_turn(Slot& bond, const Pack3<double>& gradient) {
  add(bond.turn_x, gradient.x);
  add(bond.turn_y, gradient.y);
  add(bond.turn_z, gradient.z);
}

/// Walks the centres of one species, a vector of them at a time. Lanes with fewer bonds get distant stand-ins.
class ShellSweep {
 public:
  /// `ranges` holds, for each species of neighbour, the distance beyond which a bond adds nothing.
  ShellSweep(const NeighbourList& list, int species, std::span<const double> ranges, BondShells& shells,
             ForceSums& sums)
      : list_(list), species_(species), ranges_(ranges), shells_(shells), sums_(sums), centres_(list.rows(species, 0)) {
    grow(shells.slots, (list.longest_row() + 1) * list.species_count());
    shells.first_slot.resize(list.species_count() + 1);
  }

  /// Loads the next centres. False when there are none left.
  bool next() {
    first_ += count_;
    count_ = std::min(width, static_cast<int>(centres_.size()) - first_);
    if (count_ == 0) return false;
    for (int b = 0; b < list_.species_count(); ++b) shells_.first_slot[b + 1] = load_bonds(b);
    return true;
  }

  [[nodiscard]] Slot* begin(int neighbour_species) const {
    return shells_.slots.data() + shells_.first_slot[neighbour_species];
  }
  [[nodiscard]] Slot* end(int neighbour_species) const { return begin(neighbour_species + 1); }
  [[nodiscard]] std::span<Slot> bonds(int neighbour_species) const {
    return {begin(neighbour_species), end(neighbour_species)};
  }

  /// Adds the centres' energies, and the forces and stress from the derivatives in the slots.
  void finish(Reals energy) {
    BondShells::Lanes weights{};
    for (int lane = 0; lane < count_; ++lane) weights[lane] = centres_[first_ + lane].weight;
    const Reals weight = get(weights);
    sums_.energy += sum(weight * energy);
    Quad<double>* HWY_RESTRICT forces = sums_.forces<double>();
    std::array<Quad<double>, width> pulls;
    auto on_centres = zero3<double>();
    for (Slot* bond = begin(0); bond != begin(list_.species_count()); ++bond) {
      // dE/d(vector) = u dE/dr + (1 - u u^T) (dE/du) / r
      const auto u = direction(*bond);
      const auto turn =
          (weight * get(bond->inverse_r)) * Pack3<double>{get(bond->turn_x), get(bond->turn_y), get(bond->turn_z)};
      const auto pull = turn + (weight * get(bond->d_by_length) - dot(turn, u)) * u;
      on_centres = on_centres + pull;
      add_outer(virial_, pull, get(bond->r) * u);
      hn::StoreInterleaved4(pull.x, pull.y, pull.z, real(0), Tag<double>(), &pulls[0].x);
      for (int lane = 0; lane < count_; ++lane) {
        Quad<double>& force = forces[bond->neighbour[lane]];
        store_quad<double>(load_quad(force) - load_quad(pulls[lane]), force);
      }
    }
    hn::StoreInterleaved4(on_centres.x, on_centres.y, on_centres.z, real(0), Tag<double>(), &pulls[0].x);
    for (int lane = 0; lane < count_; ++lane) {
      Quad<double>& force = forces[centres_[first_ + lane].centre];
      store_quad<double>(load_quad(force) + load_quad(pulls[lane]), force);
    }
    if (first_ + count_ < std::ssize(centres_)) return;
    flush(virial_, sums_.strain_derivative);
    sums_.is_inside_core = sums_.is_inside_core || least(closest_) < least_core_radius;
  }

 private:
  static constexpr int width = lanes<double>;
  static constexpr double far_away = 1e3;

  /// Returns the slot after the last one filled.
  int load_bonds(int b) {
    const Quad<double>* HWY_RESTRICT positions = list_.positions<double>();
    const Quad<double>* HWY_RESTRICT shifts = list_.shifts<double>();
    const int* HWY_RESTRICT neighbours = list_.neighbours();
    const int* HWY_RESTRICT shift_indices = list_.shift_indices();
    const auto rows = list_.rows(species_, b).subspan(first_, count_);
    const double range_squared = square(ranges_[b]);
    Slot* HWY_RESTRICT slots = begin(b);
    BondShells::Lanes counts{};
    int most = 0;
    for (int lane = 0; lane < count_; ++lane) {
      const NeighbourList::Row row = rows[lane];
      const auto origin = load_quad(positions[row.centre]);
      Slot* slot = slots;
      for (int entry = row.begin; entry < row.end; ++entry) {
        const auto d = load_quad(positions[neighbours[entry]]) - origin + load_quad(shifts[shift_indices[entry]]);
        slot->x[lane] = d[0];
        slot->y[lane] = d[1];
        slot->z[lane] = d[2];
        slot->neighbour[lane] = neighbours[entry];
        slot += d[0] * d[0] + d[1] * d[1] + d[2] * d[2] < range_squared ? 1 : 0;
      }
      counts[lane] = static_cast<double>(slot - slots);
      most = std::max(most, static_cast<int>(slot - slots));
    }
    for (int lane = 0; lane < count_; ++lane) {
      for (int n = static_cast<int>(counts[lane]); n < most; ++n) slots[n].neighbour[lane] = rows[lane].centre;
    }
    for (int n = 0; n < most; ++n) {
      Slot& bond = slots[n];
      const auto is_real = real(n) < get(counts);
      const Pack3<double> d{hn::IfThenElse(is_real, get(bond.x), real(far_away)),
                            hn::IfThenElseZero(is_real, get(bond.y)), hn::IfThenElseZero(is_real, get(bond.z))};
      const Reals r = hn::Sqrt(dot(d, d));
      const Reals inverse_r = real(1) / r;
      closest_ = hn::Min(closest_, r);
      put(bond.r, r);
      put(bond.inverse_r, inverse_r);
      put(bond.x, d.x * inverse_r);
      put(bond.y, d.y * inverse_r);
      put(bond.z, d.z * inverse_r);
      for (auto* derivative : {&bond.d_by_length, &bond.turn_x, &bond.turn_y, &bond.turn_z}) put(*derivative, real(0));
    }
    return shells_.first_slot[b] + most;
  }

  OuterSum<double> virial_ = zero_outer<double>();
  Reals closest_ = real(far_away);
  const NeighbourList& list_;
  int species_;
  std::span<const double> ranges_;
  BondShells& shells_;
  ForceSums& sums_;
  std::span<const NeighbourList::Row> centres_;
  int first_ = 0;
  int count_ = 0;
};

}  // namespace druse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
