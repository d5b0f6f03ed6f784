// Columns of wave vectors go in the vector lanes, so no step sums across lanes and small cells fill them too.
// With a = q exp(2 pi i (h x + k y)) for each atom, the two wave vectors +l and -l share
//   C = sum a cos(2 pi l z),  D = sum a sin(2 pi l z),  S(+-l) = C +- i D.
#include "engines/classical/ewald.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "crystal/lattice.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/classical/ewald.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::HWY_NAMESPACE {

template <class T>
class EwaldKernel {
 public:
  EwaldKernel(const EwaldSum::Problem& problem, EwaldSum::Scratch<T>& scratch)
      : problem_(problem),
        scratch_(scratch),
        atoms_(static_cast<int>(problem.fractional.size())),
        stride_(padded(atoms_)),
        reciprocal_(2 * std::numbers::pi * problem.lattice.inverse().transpose()) {}

  void add_to_sums(ForceSums& sums) {
    if (problem_.columns.empty()) return;
    fill_tables();
    auto virial = zero_outer<T>();
    double energy = 0;
    for (int first = 0; first < std::ssize(problem_.columns); first += width) {
      const int reach = problem_.columns[first].reach;
      const auto h = load(&scratch_.h[first]);
      const auto k = load(&scratch_.k[first]);
      fill_column_phases(h, k);
      for (int l = 0; l <= reach; l += 2) structure_factors(l);
      auto column_energy = all<T>(0);
      for (int l = 0; l <= reach; ++l) column_energy += weigh(h, k, l, virial);
      energy += sum(column_energy);
      add_gradients(h, k, reach);
    }
    sums.add_inverse_to_volume(energy);
    flush(virial, sums.strain_derivative);

    const T* gradient = scratch_.gradients.data();
    for (const auto& [atom, weight] : problem_.centres) {
      const Vec3 along(sum(load(gradient)), sum(load(gradient + width)), sum(load(gradient + 2 * width)));
      const Vec3 force = -2.0 * weight * reciprocal_ * along;
      Quad<double>& total = sums.forces<double>()[atom];
      total = {total.x + force.x(), total.y + force.y(), total.z + force.z(), 0};
      gradient += 3 * width;
    }
  }

 private:
  static constexpr int width = lanes<T>;

  void fill_tables() {
    const int levels = problem_.columns.front().reach + 2;
    for (auto* coordinate : {&scratch_.x, &scratch_.y, &scratch_.z}) coordinate->assign(stride_, 0);
    for (int atom = 0; atom < atoms_; ++atom) {
      scratch_.x[atom] = static_cast<T>(problem_.fractional[atom].x());
      scratch_.y[atom] = static_cast<T>(problem_.fractional[atom].y());
      scratch_.z[atom] = static_cast<T>(problem_.fractional[atom].z());
    }
    grow(scratch_.cos_lz, levels * stride_);
    grow(scratch_.sin_lz, levels * stride_);
    for (int atom = 0; atom < atoms_; atom += width) {
      const auto step = phase(load(&scratch_.z[atom]));
      Phase<T> at{all<T>(1), all<T>(0)};
      for (int l = 0; l < levels; ++l) {
        store(at.cos, &scratch_.cos_lz[l * stride_ + atom]);
        store(at.sin, &scratch_.sin_lz[l * stride_ + atom]);
        at = {at.cos * step.cos - at.sin * step.sin, at.sin * step.cos + at.cos * step.sin};
      }
    }
    // Spare lanes get a column outside the sphere.
    scratch_.h.assign(padded(static_cast<int>(problem_.columns.size())), 1e4);
    scratch_.k.assign(scratch_.h.size(), 0);
    for (std::size_t i = 0; i < problem_.columns.size(); ++i) {
      scratch_.h[i] = static_cast<T>(problem_.columns[i].h);
      scratch_.k[i] = static_cast<T>(problem_.columns[i].k);
    }
    grow(scratch_.column_phases, atoms_ * 2 * width);
    grow(scratch_.factors, levels * 4 * width);
    scratch_.gradients.assign(problem_.centres.size() * 3 * width, 0);
  }

  void fill_column_phases(Pack<T> h, Pack<T> k) {
    T* HWY_RESTRICT out = scratch_.column_phases.data();
    const T* HWY_RESTRICT x = scratch_.x.data();
    const T* HWY_RESTRICT y = scratch_.y.data();
    const double* HWY_RESTRICT charges = problem_.charges.data();
    for (int atom = 0; atom < atoms_; ++atom, out += 2 * width) {
      const auto a = phase(h * all<T>(x[atom]) + k * all<T>(y[atom]));
      store(all<T>(charges[atom]) * a.cos, out);
      store(all<T>(charges[atom]) * a.sin, out + width);
    }
  }

  /// Re C, Im C, Re D and Im D for l and l + 1: eight independent sums, which keeps the multipliers busy.
  void structure_factors(int l) {
    const T* HWY_RESTRICT a = scratch_.column_phases.data();
    const T* HWY_RESTRICT cos = &scratch_.cos_lz[l * stride_];
    const T* HWY_RESTRICT sin = &scratch_.sin_lz[l * stride_];
    std::array<Pack<T>, 8> total;
    total.fill(all<T>(0));
    for (int atom = 0; atom < atoms_; ++atom, a += 2 * width) {
      const std::array along_z = {cos[atom], sin[atom], cos[stride_ + atom], sin[stride_ + atom]};
#pragma GCC unroll 8
      for (int i = 0; i < 8; ++i) total[i] += load(a + i % 2 * width) * all<T>(along_z[i / 2]);
    }
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) store(total[i], &scratch_.factors[(4 * l + i) * width]);
  }

  HWY_INLINE static Pack3<T> wave_vector(const Mat3& basis, Pack<T> h, Pack<T> k, int l) {
    return {h * all<T>(basis(0, 0)) + k * all<T>(basis(0, 1)) + all<T>(l * basis(0, 2)),
            h * all<T>(basis(1, 0)) + k * all<T>(basis(1, 1)) + all<T>(l * basis(1, 2)),
            h * all<T>(basis(2, 0)) + k * all<T>(basis(2, 1)) + all<T>(l * basis(2, 2))};
  }

  /// Adds the energy and stress of (h, k, l), and multiplies S by its weight in the energy.
  HWY_INLINE void weigh_one(Pack<T> h, Pack<T> k, int l, Phase<T>& s, Pack<T>& energy, OuterSum<T>& virial) const {
    const auto chosen = wave_vector(problem_.chosen_reciprocal, h, k, l);
    auto is_taken = dot(chosen, chosen) < all<T>(square(problem_.largest_k));
    if (l <= 0) is_taken = hn::And(is_taken, h * h + k * k > all<T>(0));
    const auto vector = wave_vector(reciprocal_, h, k, l);
    const auto k2 = hn::IfThenElse(is_taken, dot(vector, vector), all<T>(1));
    const auto inverse = all<T>(1) / k2;
    const auto damping = all<T>(0.25 / square(problem_.alpha));
    const auto weight = hn::IfThenElseZero(is_taken, all<T>(prefactor_) * inverse * exp(hn::Neg(damping) * k2));
    const auto term = weight * (s.cos * s.cos + s.sin * s.sin);
    energy += term;
    add_outer(virial, (all<T>(2) * term * (inverse + damping)) * vector, vector);
    s = {weight * s.cos, weight * s.sin};
  }

  /// Replaces C and D by the sum and the difference of the weighted S(+l) and S(-l), and returns their energy.
  HWY_INLINE Pack<T> weigh(Pack<T> h, Pack<T> k, int l, OuterSum<T>& virial) {
    T* factors = &scratch_.factors[4 * l * width];
    const Phase<T> c{load(factors), load(factors + width)};
    const Phase<T> d{load(factors + 2 * width), load(factors + 3 * width)};
    Phase<T> up{c.cos - d.sin, c.sin + d.cos};
    Phase<T> down{all<T>(0), all<T>(0)};
    auto energy = all<T>(0);
    weigh_one(h, k, l, up, energy, virial);
    if (l > 0) {
      down = {c.cos + d.sin, c.sin - d.cos};
      weigh_one(h, k, -l, down, energy, virial);
    }
    store(up.cos + down.cos, factors);
    store(up.sin + down.sin, factors + width);
    store(up.cos - down.cos, factors + 2 * width);
    store(up.sin - down.sin, factors + 3 * width);
    return energy;
  }

  /// dE/dr_i = 2 sum_k k Im(W conj(a exp(2 pi i l z))), where W is the weighted S.
  void add_gradients(Pack<T> h, Pack<T> k, int reach) {
    T* HWY_RESTRICT gradient = scratch_.gradients.data();
    for (const auto& centre : problem_.centres) {
      const int atom = centre.first;
      const T* HWY_RESTRICT factors = scratch_.factors.data();
      Phase<T> field{load(factors), load(factors + width)};  // sum_l W exp(-2 pi i l z)
      Phase<T> moment{all<T>(0), all<T>(0)};                 // the same, times l
      for (int l = 1; l <= reach; ++l) {
        factors += 4 * width;
        const Phase<T> even{load(factors), load(factors + width)};
        const Phase<T> odd{load(factors + 2 * width), load(factors + 3 * width)};
        const auto cos = all<T>(scratch_.cos_lz[l * stride_ + atom]);
        const auto sin = all<T>(scratch_.sin_lz[l * stride_ + atom]);
        field = {field.cos + even.cos * cos + odd.sin * sin, field.sin + even.sin * cos - odd.cos * sin};
        moment.cos += all<T>(l) * (odd.cos * cos + even.sin * sin);
        moment.sin += all<T>(l) * (odd.sin * cos - even.cos * sin);
      }
      const T* a = &scratch_.column_phases[atom * 2 * width];
      const auto in_plane = field.sin * load(a) - field.cos * load(a + width);
      add_to(gradient, h * in_plane);
      add_to(gradient + width, k * in_plane);
      add_to(gradient + 2 * width, moment.sin * load(a) - moment.cos * load(a + width));
      gradient += 3 * width;
    }
  }

  const EwaldSum::Problem& problem_;
  EwaldSum::Scratch<T>& scratch_;
  int atoms_;
  int stride_;
  Mat3 reciprocal_;
  double prefactor_ = 4 * std::numbers::pi / std::abs(problem_.lattice.determinant());  // twice, for the other half
};

void ewald_single(const EwaldSum::Problem& problem, EwaldSum::Scratch<float>& scratch, ForceSums& sums) {
  EwaldKernel<float>(problem, scratch).add_to_sums(sums);
}

void ewald_double(const EwaldSum::Problem& problem, EwaldSum::Scratch<double>& scratch, ForceSums& sums) {
  EwaldKernel<double>(problem, scratch).add_to_sums(sums);
}

}  // namespace druse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace druse {

HWY_EXPORT(ewald_single);
HWY_EXPORT(ewald_double);

void EwaldSum::choose_wave_vectors(const Mat3& lattice, double largest_k) {
  change_ = reducing_change(lattice);
  // The longest axis becomes l, for fewer and longer columns.
  int longest = 0;
  (lattice * change_).colwise().squaredNorm().maxCoeff(&longest);
  change_.col(longest).swap(change_.col(2));
  inverse_change_ = change_.inverse();
  inverse_chosen_lattice_ = lattice.inverse();
  const Mat3 reduced = lattice * change_;
  problem_.largest_k = largest_k;
  problem_.chosen_reciprocal = 2 * std::numbers::pi * reduced.inverse().transpose();
  problem_.columns.clear();
  const IntVec3 most = (largest_k / (2 * std::numbers::pi) * reduced.colwise().norm()).cast<int>();
  const Vec3 step = problem_.chosen_reciprocal.col(2);
  for (int h = 0; h <= most.x(); ++h) {
    for (int k = h == 0 ? 0 : -most.y(); k <= most.y(); ++k) {
      const Vec3 start = problem_.chosen_reciprocal * Vec3(h, k, 0);
      const double middle = std::abs(start.dot(step)) / step.squaredNorm();
      const double half_chord_squared = square(middle) + (square(largest_k) - start.squaredNorm()) / step.squaredNorm();
      if (half_chord_squared < 0) continue;
      const int reach = static_cast<int>(middle + std::sqrt(half_chord_squared));
      if (reach >= middle - std::sqrt(half_chord_squared)) problem_.columns.push_back({h, k, reach});
    }
  }
  std::ranges::sort(problem_.columns, std::greater(), [](const Column& c) { return std::tuple(c.reach, c.h, c.k); });
}

void EwaldSum::add(const Structure& structure, const Symmetry* symmetry, std::span<const double> charges, double alpha,
                   double largest_k, bool single_precision, ForceSums& sums) {
  // The wave vectors are kept while the cell changes little, which makes the energy smooth in the strain.
  const bool is_known = problem_.largest_k == largest_k;
  const Stretch stretch = is_known ? stretch_between(inverse_chosen_lattice_, structure.lattice) : Stretch{};
  const bool still_serves = stretch.least > 0.95 && stretch.most < (single_precision ? 1.05 : 1.01);
  if (!still_serves) choose_wave_vectors(structure.lattice, largest_k);
  problem_.lattice = structure.lattice * change_;
  problem_.alpha = alpha;
  problem_.charges = charges;
  problem_.fractional.clear();
  for (const Vec3& position : structure.fractional) problem_.fractional.push_back(centred(inverse_change_ * position));
  problem_.centres.clear();
  if (symmetry != nullptr) {
    for (const auto& orbit : symmetry->orbits()) problem_.centres.emplace_back(orbit.representative, orbit.size);
  } else {
    for (int atom = 0; atom < structure.size(); ++atom) problem_.centres.emplace_back(atom, 1);
  }
  if (single_precision) {
    HWY_DYNAMIC_DISPATCH(ewald_single)(problem_, std::get<Scratch<float>>(scratch_), sums);
  } else {
    HWY_DYNAMIC_DISPATCH(ewald_double)(problem_, std::get<Scratch<double>>(scratch_), sums);
  }
}

}  // namespace druse
#endif
