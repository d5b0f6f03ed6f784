// Functions of a bond have the bonds in the lanes, and sums over bonds have the channels n there. Small matrix products
// lead from one to the other, so nothing is transposed or summed across lanes.
#include "engines/learned/nep_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/learned/nep_kernels.cpp"
#include <hwy/foreach_target.h>

#include "engines/learned/nep_functions-inl.hpp"
#include "engines/learned/nep_network-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::HWY_NAMESPACE {
namespace {

constexpr double squared_power_weight = 7.0 / 15;

HWY_NOINLINE const LegendreSteps& legendre_steps() {
  static const LegendreSteps steps;
  return steps;
}

template <class T>
struct HarmonicStorer {
  T* to;
  std::ptrdiff_t stride;

  HWY_INLINE void operator()(int index, Pack<T> value, const Pack3<T>& /*gradient*/) const {
    store(value, to + index * stride);
  }
};

/// Sums dE/dr and dE/d(direction) over the harmonics.
template <class T>
struct HarmonicPuller {
  const T* by_value;
  const T* slope;
  std::ptrdiff_t stride;
  Pack<T> by_length;
  Pack3<T> turn;

  HWY_INLINE void operator()(int index, Pack<T> value, const Pack3<T>& gradient) {
    by_length += load(slope + index * stride) * value;
    turn = turn + load(by_value + index * stride) * gradient;
  }
};

template <class T>
class CentreKernel {
 public:
  CentreKernel(const NepCentre& centre, Surroundings<T>& around)
      : centre_(centre),
        model_(centre.tables.model),
        tables_(centre.tables.of<T>(centre.type())),
        around_(around),
        species_(centre.list.species_count()),
        radial_basis_(tables_.radial.inputs / model_.types()),
        angular_basis_(tables_.angular.inputs / model_.types()),
        channels_(tables_.angular.outputs),
        stride_(padded(channels_)),
        harmonics_(padded(harmonic_index(centre.tables.top_l + 1, 0), row_tile)) {}

  void describe() {
    find_bonds();
    grow(around_.descriptor, padded(model_.descriptors()) + widest_vector);
    around_.by_descriptor.resize(around_.descriptor.size());
    describe_radially();
    expand_density();
    T* q = &around_.descriptor[tables_.radial.outputs];
    for (const Invariant& invariant : model_.invariants) {
      // What spills past the last channel is zero, and the next invariant replaces it.
      for (int n = 0; n < channels_; n += width) store(value_of(invariant, &around_.density[n]), q + n);
      q += channels_;
    }
  }

  void add_derivatives(ForceSums& sums) {
    Pulls pulls{sums.forces<T>(), all<T>(centre_.row(0).weight), zero3<T>(), zero_outer<T>()};
    pull_radially(pulls, sums);
    pull_angularly(pulls);
    Quad<T>& force = pulls.forces[centre_.row(0).centre];
    force = {force.x + static_cast<T>(sum(pulls.on_centre.x)), force.y + static_cast<T>(sum(pulls.on_centre.y)),
             force.z + static_cast<T>(sum(pulls.on_centre.z)), 0};
    flush(pulls.virial, sums.strain_derivative);
  }

  void add_energy(ForceSums& sums) {
    describe();
    sums.energy += centre_.row(0).weight * (apply_network(tables_, around_) + model_.networks[centre_.type()].offset);
    add_derivatives(sums);
  }

 private:
  using Shell = typename Surroundings<T>::Shell;
  static constexpr int width = lanes<T>;
  static constexpr int bond_tile = std::max(width, row_tile);
  static constexpr T far_away = 1e3;

  struct Pulls {
    Quad<T>* forces;
    Pack<T> weight;
    Pack3<T> on_centre;
    OuterSum<T> virial;
  };

  [[nodiscard]] const NepPair& pair_with(int species) const {
    return model_.pair(centre_.type(), centre_.types[species]);
  }

  static HWY_INLINE Pack3<T> vectors(const Shell& shell, int bond) {
    return {load(&shell.x[bond]), load(&shell.y[bond]), load(&shell.z[bond])};
  }

  void close_species(Shell& shell, int species, int end) const {
    shell.first[species] = shell.size;
    shell.count[species] = end - shell.size;
    shell.size = padded(end, bond_tile);
    for (int bond = end; bond < shell.size; bond += width) {
      for (auto* part : {&shell.x, &shell.y, &shell.z, &shell.r}) store(all<T>(far_away), &(*part)[bond]);
    }
  }

  void find_bonds() {
    const NeighbourList& list = centre_.list;
    Shell& outer = around_.radial;
    Shell& inner = around_.angular;
    for (Shell* shell : {&outer, &inner}) {
      shell->size = 0;
      shell->first.resize(species_);
      shell->count.resize(species_);
      for (auto* part : {&shell->x, &shell->y, &shell->z, &shell->r, &shell->atom})
        grow(*part, static_cast<std::size_t>(padded(list.longest_row()) + widest_vector) * species_);
    }
    const Quad<double>* HWY_RESTRICT positions = list.positions<double>();
    const Quad<double>* HWY_RESTRICT shifts = list.shifts<double>();
    const int* HWY_RESTRICT neighbours = list.neighbours();
    const int* HWY_RESTRICT shift_indices = list.shift_indices();
    for (int species = 0; species < species_; ++species) {
      const NepPair& pair = pair_with(species);
      const NeighbourList::Row row = centre_.row(species);
      const auto origin = load_quad(positions[row.centre]);
      const double range_squared = square(std::max(pair.radial_cutoff, pair.core.outer));
      int end = outer.size;
      for (int entry = row.begin; entry < row.end; ++entry) {
        const auto d = load_quad(positions[neighbours[entry]]) - origin + load_quad(shifts[shift_indices[entry]]);
        outer.x[end] = static_cast<T>(d[0]);
        outer.y[end] = static_cast<T>(d[1]);
        outer.z[end] = static_cast<T>(d[2]);
        outer.atom[end] = static_cast<T>(neighbours[entry]);
        end += d[0] * d[0] + d[1] * d[1] + d[2] * d[2] < range_squared ? 1 : 0;
      }
      close_species(outer, species, end);
      end = inner.size;
      for (int bond = outer.first[species]; bond < outer.size; bond += width) {
        const Pack3<T> d = vectors(outer, bond);
        const Pack<T> r = hn::Sqrt(dot(d, d));
        store(r, &outer.r[bond]);
        const auto is_near = r < all<T>(pair.angular_cutoff);
        for (const auto part : {&Shell::x, &Shell::y, &Shell::z, &Shell::r, &Shell::atom})
          store(hn::Compress(load(&(outer.*part)[bond]), is_near), &(inner.*part)[end]);
        end += static_cast<int>(hn::CountTrue(Tag<T>(), is_near));
      }
      close_species(inner, species, end);
    }
  }

  HWY_NOINLINE void fill_basis(Shell& shell, int count, double NepPair::* cutoff) const {
    grow(shell.basis, static_cast<std::size_t>(count) * shell.size + 1);
    shell.slopes.resize(shell.basis.size());
    for (int species = 0; species < species_; ++species) {
      const NepPair& pair = pair_with(species);
      const int end = padded(shell.first[species] + shell.count[species], bond_tile);
      for (int bond = shell.first[species]; bond < end; bond += width) {
        store_basis<T>(load(&shell.r[bond]), pair.origin, pair.*cutoff, count, &shell.basis[bond], &shell.slopes[bond],
                       shell.size);
      }
    }
  }

  void describe_radially() {
    Shell& shell = around_.radial;
    fill_basis(shell, radial_basis_, &NepPair::radial_cutoff);
    around_.basis_sums.assign(padded(tables_.radial.inputs), 0);
    for (int species = 0; species < species_; ++species) {
      for (int k = 0; k < radial_basis_; ++k) {
        const T* values = &shell.basis[k * shell.size + shell.first[species]];
        Pack<T> total = all<T>(0);
        for (int bond = 0; bond < shell.count[species]; bond += width) total += load(values + bond);
        around_.basis_sums[centre_.types[species] * radial_basis_ + k] = static_cast<T>(sum(total));
      }
    }
    transform<T>(around_.basis_sums.data(), tables_.radial.inputs, tables_.radial.forward.data(),
                 tables_.radial.outputs, around_.descriptor.data());
  }

  void expand_density() {
    Shell& shell = around_.angular;
    fill_basis(shell, angular_basis_, &NepPair::angular_cutoff);
    grow(around_.harmonics, static_cast<std::size_t>(harmonics_) * shell.size + 1);
    grow(around_.channels, static_cast<std::size_t>(stride_) * shell.size + 1);
    grow(around_.density, static_cast<std::size_t>(harmonics_) * stride_);
    const LegendreSteps& steps = legendre_steps();
    for (int bond = 0; bond < shell.size; bond += width) {
      HarmonicStorer<T> storer{&around_.harmonics[bond], shell.size};
      for_each_harmonic((all<T>(1) / load(&shell.r[bond])) * vectors(shell, bond), centre_.tables.top_l, steps, storer);
    }
    for (int species = 0; species < species_; ++species) {
      const int first = shell.first[species];
      const T* coefficients = &tables_.angular.forward[centre_.types[species] * angular_basis_ * stride_];
      T* channels = around_.channels.data();
      multiply<T>({&shell.basis[first], 1, shell.size}, {coefficients, stride_}, {channels, stride_},
                  {shell.count[species], angular_basis_, channels_}, false);
      multiply<T>({&around_.harmonics[first], shell.size}, {channels, stride_}, {around_.density.data(), stride_},
                  {harmonics_, shell.count[species], channels_}, species > 0);
    }
  }

  HWY_INLINE Pack<T> power_of(int l, const T* density) const {
    Pack<T> power = all<T>(0);
    for (int i = harmonic_index(l, 0); i < harmonic_index(l + 1, 0); ++i)
      power += load(density + i * stride_) * load(density + i * stride_);
    return power;
  }

  HWY_INLINE Pack<T> value_of(const Invariant& invariant, const T* density) const {
    if (invariant.kind != Invariant::Kind::triple) {
      const Pack<T> power = power_of(invariant.l, density);
      return invariant.kind == Invariant::Kind::power ? power : all<T>(squared_power_weight) * power * power;
    }
    Pack<T> total = all<T>(0);
    for (const auto& [index, weight] : invariant.couplings) {
      total += all<T>(weight) * load(density + index[0] * stride_) *
               (load(density + index[1] * stride_) * load(density + index[2] * stride_));
    }
    return total;
  }

  HWY_INLINE void pull_through(const Invariant& invariant, Pack<T> by_value, const T* density, T* by_density) const {
    if (invariant.kind == Invariant::Kind::squared_power)
      by_value *= all<T>(2 * squared_power_weight) * power_of(invariant.l, density);
    if (invariant.kind != Invariant::Kind::triple) {
      for (int i = harmonic_index(invariant.l, 0); i < harmonic_index(invariant.l + 1, 0); ++i)
        add_to(by_density + i * stride_, (by_value + by_value) * load(density + i * stride_));
    }
    for (const auto& [index, weight] : invariant.couplings) {
      const Pack<T> factor = all<T>(weight) * by_value;
      const Pack<T> a = load(density + index[0] * stride_);
      const Pack<T> b = load(density + index[1] * stride_);
      const Pack<T> c = load(density + index[2] * stride_);
      add_to(by_density + index[0] * stride_, factor * b * c);
      add_to(by_density + index[1] * stride_, factor * a * c);
      add_to(by_density + index[2] * stride_, factor * a * b);
    }
  }

  /// Adds the forces of dE/d(vector), for the bonds from `bond` up to `end`.
  static HWY_INLINE void spread(const Pack3<T>& gradient, const Shell& shell, int bond, int end, Pulls& pulls) {
    const Pack3<T> pull = pulls.weight * gradient;
    pulls.on_centre = pulls.on_centre + pull;
    add_outer(pulls.virial, pull, vectors(shell, bond));
    std::array<Quad<T>, width> quads;
    hn::StoreInterleaved4(pull.x, pull.y, pull.z, all<T>(0), Tag<T>(), &quads[0].x);
    for (int lane = 0; lane < std::min(width, end - bond); ++lane) {
      Quad<T>& force = pulls.forces[static_cast<int>(shell.atom[bond + lane])];
      store_quad<T>(load_quad(force) - load_quad(quads[lane]), force);
    }
  }

  void pull_radially(Pulls& pulls, ForceSums& sums) {
    const Shell& shell = around_.radial;
    T* by_sums = around_.basis_sums.data();
    transform<T>(around_.by_descriptor.data(), tables_.radial.outputs, tables_.radial.backward.data(),
                 tables_.radial.inputs, by_sums);
    for (int species = 0; species < species_; ++species) {
      const NepPair& pair = pair_with(species);
      const int end = shell.first[species] + shell.count[species];
      for (int bond = shell.first[species]; bond < end; bond += width) {
        const Pack<T> r = load(&shell.r[bond]);
        const Pack<T> inverse_r = all<T>(1) / r;
        Pack<T> by_length = all<T>(0);
        for (int k = 0; k < radial_basis_; ++k) {
          by_length += hn::Set(Tag<T>(), by_sums[centre_.types[species] * radial_basis_ + k]) *
                       load(&shell.slopes[k * shell.size + bond]);
        }
        if (!hn::AllFalse(Tag<T>(), r < all<T>(std::max({pair.core.outer, pair.wall, least_core_radius})))) {
          const WithSlope<T> pushing = repulsion<T>(pair, r, inverse_r);
          sums.energy += sum(pulls.weight * pushing.value) / 2;
          by_length += all<T>(0.5) * pushing.slope;
          sums.is_inside_core = sums.is_inside_core || least(r) < least_core_radius;
        }
        spread((by_length * inverse_r) * vectors(shell, bond), shell, bond, end, pulls);
      }
    }
  }

  void pull_angularly(Pulls& pulls) {
    around_.by_density.assign(static_cast<std::size_t>(harmonics_) * stride_, 0);
    const T* by_q = &around_.by_descriptor[tables_.radial.outputs];
    for (const Invariant& invariant : model_.invariants) {
      for (int n = 0; n < channels_; n += width)
        pull_through(invariant, load(by_q + n), &around_.density[n], &around_.by_density[n]);
      by_q += channels_;
    }
    // dE/d(sum_j f_k Y_lm), as [lm][type][k].
    const int functions = padded(tables_.angular.inputs);
    grow(around_.by_basis, static_cast<std::size_t>(harmonics_) * functions);
    multiply<T>({around_.by_density.data(), stride_}, {tables_.angular.backward.data(), functions},
                {around_.by_basis.data(), functions}, {harmonics_, channels_, tables_.angular.inputs}, false);

    const Shell& shell = around_.angular;
    for (auto* part : {&around_.by_harmonics, &around_.by_slopes})
      grow(*part, static_cast<std::size_t>(harmonics_) * width);
    const LegendreSteps& steps = legendre_steps();
    for (int species = 0; species < species_; ++species) {
      const Strided<const T> by_basis{&around_.by_basis[centre_.types[species] * angular_basis_], functions};
      const int end = shell.first[species] + shell.count[species];
      for (int bond = shell.first[species]; bond < end; bond += width) {
        const std::array sizes = {harmonics_, angular_basis_, width};
        multiply<T>(by_basis, {&shell.basis[bond], shell.size}, {around_.by_harmonics.data(), width}, sizes, false);
        multiply<T>(by_basis, {&shell.slopes[bond], shell.size}, {around_.by_slopes.data(), width}, sizes, false);
        const Pack<T> inverse_r = all<T>(1) / load(&shell.r[bond]);
        const Pack3<T> u = inverse_r * vectors(shell, bond);
        HarmonicPuller<T> puller{around_.by_harmonics.data(), around_.by_slopes.data(), width, all<T>(0), zero3<T>()};
        for_each_harmonic(u, centre_.tables.top_l, steps, puller);
        // dE/d(vector) = u dE/dr + (1 - u u^T) (dE/du) / r
        const Pack3<T> turn = inverse_r * puller.turn;
        spread(turn + (puller.by_length - dot(turn, u)) * u, shell, bond, end, pulls);
      }
    }
  }

  const NepCentre& centre_;
  const NepModel& model_;
  const CentreTables<T>& tables_;
  Surroundings<T>& around_;
  int species_, radial_basis_, angular_basis_, channels_;
  std::ptrdiff_t stride_;
  int harmonics_;
};

}  // namespace

void describe_only(const NepCentre& centre, Surroundings<double>& around) { CentreKernel(centre, around).describe(); }

void derivatives_only(const NepCentre& centre, Surroundings<double>& around, ForceSums& sums) {
  CentreKernel(centre, around).add_derivatives(sums);
}

void centre_in_single(const NepCentre& centre, Surroundings<float>& around, ForceSums& sums) {
  CentreKernel(centre, around).add_energy(sums);
}

void centre_in_double(const NepCentre& centre, Surroundings<double>& around, ForceSums& sums) {
  CentreKernel(centre, around).add_energy(sums);
}

void harmonics_of_one(const Vec3& u, int top_l, std::vector<double>& values) {
  std::vector<double> in_lanes(values.size() * lanes<double>);
  HarmonicStorer<double> storer{in_lanes.data(), lanes<double>};
  for_each_harmonic(all3<double>({u.x(), u.y(), u.z(), 0}), top_l, legendre_steps(), storer);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = in_lanes[i * lanes<double>];
}

}  // namespace druse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace druse {

HWY_EXPORT(describe_only);
HWY_EXPORT(derivatives_only);
HWY_EXPORT(centre_in_single);
HWY_EXPORT(centre_in_double);
HWY_EXPORT(harmonics_of_one);

void describe_centre(const NepCentre& centre, Surroundings<double>& around) {
  HWY_DYNAMIC_DISPATCH(describe_only)(centre, around);
}

void add_centre_derivatives(const NepCentre& centre, Surroundings<double>& around, ForceSums& sums) {
  HWY_DYNAMIC_DISPATCH(derivatives_only)(centre, around, sums);
}

void add_centre(const NepCentre& centre, Surroundings<float>& around, ForceSums& sums) {
  HWY_DYNAMIC_DISPATCH(centre_in_single)(centre, around, sums);
}

void add_centre(const NepCentre& centre, Surroundings<double>& around, ForceSums& sums) {
  HWY_DYNAMIC_DISPATCH(centre_in_double)(centre, around, sums);
}

std::vector<double> harmonics_at(const Vec3& direction, int top_l) {
  std::vector<double> values(harmonic_index(top_l + 1, 0));
  HWY_DYNAMIC_DISPATCH(harmonics_of_one)(direction, top_l, values);
  return values;
}

}  // namespace druse
#endif
