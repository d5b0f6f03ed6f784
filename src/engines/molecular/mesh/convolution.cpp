// The mesh's transforms, on the band engine's lines with points along x in the lanes. Two real rows go along z as one
// complex line. Each plane of k_z then goes along y, is transposed, goes along x, and comes back, all in the cache.
// The way back is the same transform of the complex conjugate.
#include "engines/molecular/mesh/mesh.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/molecular/mesh/convolution.cpp"
#include <hwy/foreach_target.h>

#include "waves/cpu/lines-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::molecular::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace simd = druse::HWY_NAMESPACE;

using Pack = simd::Pack<float>;
using Wave = simd::Wave<simd::Tag<float>>;
constexpr int lanes = simd::lanes<float>;
constexpr std::ptrdiff_t slot = Wave::slot;

Pack all(double value) { return simd::all<float>(value); }

/// `lanes` slots, with their lanes and their order exchanged.
HWY_INLINE void transpose_slots(const float* from, float* to) {
  for (int part = 0; part < slot; part += lanes) {
    std::array<Pack, lanes> rows;
#pragma GCC unroll 16
    for (int i = 0; i < lanes; ++i) rows[i] = simd::load(from + i * slot + part);
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
    for (int round = 1; round < lanes; round *= 2) {
      const auto before = rows;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < lanes / 2; ++i) {
        rows[i] = hn::ConcatEven(simd::Tag<float>(), before[2 * i + 1], before[2 * i]);
        rows[i + lanes / 2] = hn::ConcatOdd(simd::Tag<float>(), before[2 * i + 1], before[2 * i]);
      }
    }
#endif
#pragma GCC unroll 16
    for (int i = 0; i < lanes; ++i) simd::store(rows[i], to + i * slot + part);
  }
}

class Convolution {
 public:
  explicit Convolution(MeshState& mesh)
      : mesh_(mesh),
        layout_(mesh.layout),
        nx_(layout_.size.x()),
        ny_(layout_.size.y()),
        nz_(layout_.size.z()),
        vectors_(padded(nx_, lanes) / lanes),
        line_(slot * (padded(ny_, lanes) + 1)),
        longest_(slot * padded(layout_.size.maxCoeff())) {}

  /// Rows y and y + 1 of the charges go into the spectrum, times 2.
  void from_charges(int y) const {
    float* const space = scratch(longest_ + 2 * layout_.row * nz_);
    float* const rows = space + longest_;
    for (int z = 0; z < nz_; ++z) {
      for (int half = 0; half < 2; ++half) collect_row(y + half, z, rows + (2 * z + half) * layout_.row);
    }
    for (int vector = 0; vector < vectors_; ++vector) {
      for (int z = 0; z < nz_; ++z)
        Wave::at(rows + 2 * z * layout_.row + vector * lanes, static_cast<int>(layout_.row)).store(space + z * slot);
      transform(2, space);
      for (int k = 0; k <= nz_ / 2; ++k) {
        const Wave own = Wave::at(space + k * slot);
        const Wave other = Wave::at(space + (k == 0 ? 0 : nz_ - k) * slot);
        float* const to = spectrum(k, vector) + y * slot;
        Wave{own.re + other.re, own.im - other.im}.store(to);
        Wave{own.im + other.im, other.re - own.re}.store(to + slot);
      }
    }
  }

  void through_plane(int k, Tally* tally) const {
    float* const line = scratch(longest_);
    for (int vector = 0; vector < vectors_; ++vector) transform(1, spectrum(k, vector));
    for (int y = 0; y < ny_; y += lanes) {
      for (int vector = 0; vector < vectors_; ++vector)
        transpose_slots(spectrum(k, vector) + y * slot, line + slot * lanes * vector);
      transform(0, line);
      float* const influence = &mesh_.influence[(std::size_t{1} * k * padded(ny_, lanes) + y) * nx_];
      if (!mesh_.has_influence) set_influence(y, k, influence);
      if (tally != nullptr) add_tally(y, k, influence, line, *tally);
      for (std::ptrdiff_t x = 0; x < nx_; ++x) {
        const Wave product = Wave::at(line + x * slot) * simd::load(influence + x * lanes);
        Wave{product.re, hn::Neg(product.im)}.store(line + x * slot);
      }
      transform(0, line);
      for (int vector = 0; vector < vectors_; ++vector)
        transpose_slots(line + slot * lanes * vector, spectrum(k, vector) + y * slot);
    }
    for (int vector = 0; vector < vectors_; ++vector) transform(1, spectrum(k, vector));
  }

  void to_potential(int y) const {
    float* const line = scratch(longest_);
    float* const rows = mesh_.potential.data() + y * layout_.row;
    const bool has_second = y + 1 < ny_;
    for (int vector = 0; vector < vectors_; ++vector) {
      for (int k = 0; k <= nz_ / 2; ++k) {
        const Wave a = Wave::at(spectrum(k, vector) + y * slot);
        const Wave b = has_second ? Wave::at(spectrum(k, vector) + (y + 1) * slot) : Wave::zero();
        const bool is_real = k == 0 || 2 * k == nz_;
        (is_real ? Wave{a.re, b.re} : a.plus_i(b)).store(line + k * slot);
        if (!is_real) Wave{a.re + b.im, b.re - a.im}.store(line + (nz_ - k) * slot);
      }
      transform(2, line);
      for (int z = 0; z < layout_.planes(); ++z) {
        const Wave both = Wave::at(line + (z < nz_ ? z : z - nz_) * slot);
        simd::store(both.re, rows + z * layout_.plane + vector * lanes);
        if (has_second) simd::store(both.im, rows + z * layout_.plane + layout_.row + vector * lanes);
      }
    }
    for (int half = 0; half < (has_second ? 2 : 1); ++half) {
      for (int z = 0; z < layout_.planes(); ++z) {
        float* const row = rows + z * layout_.plane + half * layout_.row;
        for (int x = 0; x < layout_.order - 1; ++x) row[nx_ + x] = row[x];
        if (y + half < layout_.order - 1) std::copy_n(row, layout_.row, row + ny_ * layout_.row);
      }
    }
  }

 private:
  static float* scratch(std::size_t count) {
    thread_local AlignedVector<float> space;
    grow(space, count);
    return space.data();
  }

  /// Slots along y, for one vector of points along x.
  [[nodiscard]] float* spectrum(int k, int vector) const {
    return mesh_.spectrum.data() + (k * vectors_ + vector) * line_;
  }

  void transform(int axis, float* slots) const {
    thread_local AlignedVector<float> between_passes;
    grow(between_passes, longest_);
    const LinePlan<float>& plan = mesh_.plans[axis];
    simd::Line<simd::Tag<float>, radices.size()>(plan, between_passes.data())
        .forward({slots, plan.passes[0].slots.data()}, {slots, plan.outputs.data()});
  }

  /// The sum over the threads' meshes and over the margins.
  void collect_row(int y, int z, float* row) const {
    bool is_first = true;
    for (ChargeMesh& charges : mesh_.charges) {
      for (int plane = z; plane < layout_.planes() && y < ny_; plane += nz_) {
        for (int line = y; line < ny_ + layout_.order - 1 && charges.is_used[plane] != 0; line += ny_) {
          float* const from = charges.values.get() + plane * layout_.plane + line * layout_.row;
          for (int x = 0; x < layout_.row; x += lanes) {
            simd::store(is_first ? simd::load(from + x) : simd::load(from + x) + simd::load(row + x), row + x);
            simd::store(all(0), from + x);
          }
          is_first = false;
        }
      }
    }
    if (is_first) std::fill_n(row, layout_.row, 0);
    for (int x = 0; x < layout_.order - 1; ++x) row[x] += row[nx_ + x];
  }

  [[nodiscard]] HWY_INLINE simd::Pack3<float> wave_vector(int x, int y, int z) const {
    const auto& [along_x, along_y, along_z] = mesh_.frequencies;
    const auto part = [&](int axis) HWY_ATTR {
      return all(along_x[x] * mesh_.reciprocal(0, axis) + along_z[z] * mesh_.reciprocal(2, axis)) +
             simd::load(&along_y[y]) * all(mesh_.reciprocal(1, axis));
    };
    return {part(0), part(1), part(2)};
  }

  [[nodiscard]] double decay() const { return square(std::numbers::pi / mesh_.beta); }

  /// Half of f exp(-(pi m / beta)^2) / (pi V m^2 |b(m)|^2), as the spectrum is doubled.
  void set_influence(int y, int z, float* influence) const {
    const auto& moduli = mesh_.inverse_moduli;
    const Pack factor = simd::load(&moduli[1][y]) *
                        all(moduli[2][z] * mesh_.coulomb_factor / (2 * std::numbers::pi * mesh_.box.diagonal().prod()));
    const Pack rate = all(-decay());
    for (int x = 0; x < nx_; ++x) {
      const auto m = wave_vector(x, y, z);
      const Pack squared = simd::dot(m, m);
      const Pack value = factor * all(moduli[0][x]) * simd::exp(rate * squared) / squared;
      simd::store(hn::IfThenElseZero(squared > all(0), value), influence + std::ptrdiff_t{x} * lanes);
    }
  }

  /// A term's virial is its energy times 1 - 2 (1 / m^2 + (pi / beta)^2) m m^T.
  void add_tally(int y, int z, const float* influence, const float* line, Tally& tally) const {
    Pack energy = all(0);
    auto moments = simd::zero_outer<float>();
    const Pack rate = all(decay());
    for (int x = 0; x < nx_; ++x) {
      const Pack term = Wave::at(line + x * slot).norm() * simd::load(influence + std::ptrdiff_t{x} * lanes);
      const auto m = wave_vector(x, y, z);
      energy += term;
      simd::add_outer(moments, (term * (all(1) / hn::Max(simd::dot(m, m), all(1e-20)) + rate)) * m, m);
    }
    const double weight = z == 0 || 2 * z == nz_ ? 0.25 : 0.5;
    std::array<double, 6> sums{};
    simd::flush(moments, sums);
    const Mat3 second{{sums[0], sums[5], sums[4]}, {sums[5], sums[1], sums[3]}, {sums[4], sums[3], sums[2]}};
    tally.energies[Term::reciprocal] += weight * simd::sum(energy);
    tally.virial += weight * (simd::sum(energy) * Mat3::Identity() - 2 * second);
  }

  MeshState& mesh_;
  const MeshLayout layout_;
  int nx_, ny_, nz_;
  std::ptrdiff_t vectors_, line_, longest_;
};

}  // namespace

void convolve(MeshState& mesh, Team& team, Tally* tally) {
  const Convolution convolution(mesh);
  // A thread takes neighbouring rows or planes, the same in each step.
  const auto share = [&](int count, const auto& work) HWY_ATTR {
    team.for_each(team.size(), [&](int piece) HWY_ATTR {
      for (int i = count * piece / team.size(); i < count * (piece + 1) / team.size(); ++i) work(i, piece);
    });
  };
  const int row_pairs = (mesh.layout.size.y() + 1) / 2;
  std::vector<Tally> parts(tally != nullptr ? team.size() : 0);
  share(row_pairs, [&](int pair, int /*piece*/) HWY_ATTR { convolution.from_charges(2 * pair); });
  share(mesh.layout.size.z() / 2 + 1,
        [&](int k, int piece) HWY_ATTR { convolution.through_plane(k, tally != nullptr ? &parts[piece] : nullptr); });
  share(row_pairs, [&](int pair, int /*piece*/) HWY_ATTR { convolution.to_potential(2 * pair); });
  for (const Tally& part : parts) tally->add(part);
}

}  // namespace druse::molecular::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace druse::molecular {

HWY_EXPORT(convolve);

void convolve(MeshState& mesh, Team& team, Tally* tally) { HWY_DYNAMIC_DISPATCH(convolve)(mesh, team, tally); }

}  // namespace druse::molecular
#endif
