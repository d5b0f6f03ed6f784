#include "waves/cpu/projection.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "waves/cpu/projection.cpp"
#include <hwy/foreach_target.h>

#include <utility>

#include "waves/cpu/butterflies-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::HWY_NAMESPACE {
namespace {

/// As many shapes as have room for two vectors each in the registers.
constexpr int most_shapes = HWY_TARGET <= HWY_AVX3 ? 13 : 5;
constexpr int tile_bytes = 16384;
constexpr int atoms_in_a_piece = 32;

/// What a projector sees of exp(i q.r) psi. Two real bands share a pair of vectors, as the two parts of a complex one
/// do.
enum class Part : std::uint8_t { whole, real, imaginary };

/// Some shapes on one atom, over a tile of waves.
template <class T>
struct Sweep {
  T* tile;  ///< [wave][band vector][re, im][lane]
  int waves;
  const T* phases;
  const T* shapes;
  int shape_stride;
  T* projections;  ///< of the first shape
  int row_stride;
  int pair_stride;  ///< to the imaginary parts, or to the second vector of real bands
};

template <class D, Part Seen, int Shapes, class T = hn::TFromD<D>>
void project_tile(const Sweep<T>& sweep) {
  std::array<Wave<D>, Shapes> sums;
#pragma GCC unroll 16
  for (int i = 0; i < Shapes; ++i) sums[i] = Wave<D>::zero();
  const T* shapes = sweep.shapes;
  const T* tile = sweep.tile;
  for (const T* phase = sweep.phases; phase < sweep.phases + 2 * sweep.waves;
       phase += 2, shapes += sweep.shape_stride) {
    auto seen = Wave<D>::at(tile).turned(phase[0], phase[1]);
    tile += Wave<D>::slot;
    if constexpr (Seen != Part::whole) {
      const auto second = Wave<D>::at(tile).turned(phase[0], phase[1]);
      tile += Wave<D>::slot;
      seen = Seen == Part::real ? Wave<D>{seen.re, second.re} : Wave<D>{seen.im, second.im};
    }
#pragma GCC unroll 16
    for (int i = 0; i < Shapes; ++i) sums[i] = sums[i] + seen * shapes[i];
  }
#pragma GCC unroll 16
  for (int i = 0; i < Shapes; ++i) {
    T* row = sweep.projections + i * sweep.row_stride;
    (Wave<D>::at(row, sweep.pair_stride) + sums[i]).store(row, sweep.pair_stride);
  }
}

/// The adjoint of project_tile.
template <class D, Part Seen, int Shapes, class T = hn::TFromD<D>>
void expand_tile(const Sweep<T>& sweep) {
  std::array<Wave<D>, Shapes> amplitudes;
#pragma GCC unroll 16
  for (int i = 0; i < Shapes; ++i)
    amplitudes[i] = Wave<D>::at(sweep.projections + i * sweep.row_stride, sweep.pair_stride);
  const T* shapes = sweep.shapes;
  T* tile = sweep.tile;
  const std::ptrdiff_t shape_stride = sweep.shape_stride;
  const T* end = sweep.phases + 2 * sweep.waves;
  for (const T* phase = sweep.phases; phase < end; phase += 2, shapes += shape_stride) {
    auto total = amplitudes[0] * shapes[0];
#pragma GCC unroll 16
    for (int i = 1; i < Shapes; ++i) total = total + amplitudes[i] * shapes[i];
    const auto cosine = hn::Set(D(), phase[0]);
    const auto sine = hn::Set(D(), phase[1]);
    if constexpr (Seen == Part::whole) {
      (Wave<D>::at(tile) + total * cosine).minus_i(total * sine).store(tile);
      tile += Wave<D>::slot;
    } else {
#pragma GCC unroll 2
      for (int band = 0; band < 2; ++band, tile += Wave<D>::slot) {
        const auto own = band == 0 ? total.re : total.im;
        const auto before = Wave<D>::at(tile);
        (Seen == Part::real ? Wave<D>{before.re + cosine * own, before.im - sine * own}
                            : Wave<D>{before.re + sine * own, before.im + cosine * own})
            .store(tile);
      }
    }
  }
}

template <class D, Part Seen, std::size_t... Index>
constexpr auto sweeps_of_each_count(std::index_sequence<Index...> /*indices*/) {
  return std::array{std::array{&project_tile<D, Seen, Index + 1>...}, std::array{&expand_tile<D, Seen, Index + 1>...}};
}

/// One vector of complex bands, or two of real ones. Where real bands run out, the second repeats the first.
template <class D, class T = hn::TFromD<D>>
class Strip {
 public:
  Strip(const Projection<T>& job, int band, int second_band)
      : job_(job),
        band_(band),
        second_(second_band - band),
        vectors_(job.is_real ? 2 : 1),
        orbitals_(job.is_to_orbitals ? job.to : job.from),
        // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): a Sweep serves both directions
        projections_(job.is_to_orbitals ? const_cast<LaneBlock<T>&>(job.from) : job.to) {}

  /// Only every `pieces`-th group of atoms is done, from `piece` on.
  void run(int first_wave, int end_wave, int piece, int pieces) const {
    alignas(64) std::array<T, tile_bytes / sizeof(T)> tile;
    const int tile_waves = std::min<int>(tile.size() / (vectors_ * Wave<D>::slot), 256);
    for (int first = first_wave; first < end_wave; first += tile_waves) {
      const int waves = std::min(tile_waves, end_wave - first);
      for (int i = 0; i < waves * vectors_; ++i)
        Wave<D>::at(orbitals_.row(0) + place(first, i), orbitals_.stride()).store(&tile[i * Wave<D>::slot]);
      for (const ProjectorTable<T>& table : job_.tables) {
        for (int group = piece * atoms_in_a_piece; group < table.atoms; group += pieces * atoms_in_a_piece) {
          for (int atom = group; atom < std::min(group + atoms_in_a_piece, table.atoms); ++atom)
            sweep_atom(table, atom, tile.data(), first, waves);
        }
      }
      for (int i = 0; i < waves * vectors_ && job_.is_to_orbitals; ++i)
        Wave<D>::at(&tile[i * Wave<D>::slot]).store(job_.to.row(0) + place(first, i), orbitals_.stride());
    }
  }

 private:
  /// Where a slot of a tile is among the orbitals.
  [[nodiscard]] HWY_INLINE std::size_t place(int first_wave, int slot) const {
    const int wave = first_wave + (job_.is_real ? slot / 2 : slot);
    return std::size_t{2} * wave * orbitals_.stride() + band_ + slot % 2 * second_;
  }

  void sweep_atom(const ProjectorTable<T>& table, int atom, T* tile, int first_wave, int waves) const {
    const int shapes = static_cast<int>(table.shapes.rows());
    const Sweep<T> sweep{tile,
                         waves,
                         &table.phases(2 * first_wave, atom),
                         &table.shapes(0, first_wave),
                         shapes,
                         projections_.row(table.first_row + atom * shapes) + band_,
                         2 * projections_.stride(),
                         job_.is_real ? second_ : projections_.stride()};
    if (!job_.is_real) return sweep_shapes<Part::whole>(sweep, 0, shapes);
    sweep_shapes<Part::real>(sweep, 0, table.even_shapes);
    sweep_shapes<Part::imaginary>(sweep, table.even_shapes, shapes);
  }

  template <Part Seen>
  HWY_INLINE void sweep_shapes(const Sweep<T>& whole, int first, int end) const {
    static constexpr auto sweeps = sweeps_of_each_count<D, Seen>(std::make_index_sequence<most_shapes>());
    for (int groups = (end - first + most_shapes - 1) / most_shapes; groups > 0; --groups) {
      const int count = (end - first) / groups;
      Sweep<T> sweep = whole;
      sweep.shapes += first;
      sweep.projections += first * sweep.row_stride;
      sweeps[job_.is_to_orbitals ? 1 : 0][count - 1](sweep);
      first += count;
    }
  }

  const Projection<T>& job_;
  int band_, second_, vectors_;
  const LaneBlock<T>& orbitals_;
  LaneBlock<T>& projections_;
};

template <class T>
void project(const Projection<T>& job) {
  constexpr int narrow = width<RowTag<T>>;
  const int vectors = job.is_real ? 2 : 1;
  const int end = job.from.stride();
  const int wide_strips = end / (vectors * lanes<T>);
  const int wide_end = wide_strips * vectors * lanes<T>;
  const int strips = wide_strips + (end - wide_end + vectors * narrow - 1) / (vectors * narrow);
  const int waves = (job.is_to_orbitals ? job.to : job.from).rows();
  // Threads share out what is written: the waves of orbitals, or the atoms of projections.
  constexpr int waves_in_a_piece = 1024;
  int pieces = job.is_to_orbitals ? (waves + waves_in_a_piece - 1) / waves_in_a_piece : 1;
  if (!job.is_to_orbitals && strips < 2 * job.team.size()) {
    for (const auto& table : job.tables)
      pieces = std::max(pieces, std::min(job.team.size(), table.atoms / atoms_in_a_piece));
  }
  job.team.for_each(strips * pieces, [&](int task) {
    const int strip = task % strips;
    const int piece = task / strips;
    const auto run = [&](const auto& bands) {
      if (!job.is_to_orbitals) return bands.run(0, waves, piece, pieces);
      bands.run(piece * waves_in_a_piece, std::min(waves, (piece + 1) * waves_in_a_piece), 0, 1);
    };
    const int wide = strip * vectors * lanes<T>;
    if (strip < wide_strips) return run(Strip<Tag<T>>(job, wide, wide + (vectors - 1) * lanes<T>));
    const int band = wide_end + (strip - wide_strips) * vectors * narrow;
    run(Strip<RowTag<T>>(job, band, std::min(band + (vectors - 1) * narrow, end - narrow)));
  });
}

}  // namespace

void project_float(const Projection<float>& job) { project(job); }
void project_double(const Projection<double>& job) { project(job); }

}  // namespace druse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace druse {

HWY_EXPORT(project_float);
HWY_EXPORT(project_double);

void run_projection(const Projection<float>& projection) { HWY_DYNAMIC_DISPATCH(project_float)(projection); }
void run_projection(const Projection<double>& projection) { HWY_DYNAMIC_DISPATCH(project_double)(projection); }

}  // namespace druse
#endif
