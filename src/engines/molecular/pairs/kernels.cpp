// One atom of a cluster meets a vector of partners, so atoms without Lennard-Jones terms skip them.
#include "engines/molecular/pairs/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/molecular/pairs/kernels.cpp"
#include <hwy/foreach_target.h>

#include "engines/molecular/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::molecular::HWY_NAMESPACE {
namespace {

/// A vector for each atom of a cluster. A formula then goes through all four in step, which hides its latencies.
struct Four {
  Floats a, b, c, d;

  HWY_INLINE Floats& operator[](int atom) { return atom < 2 ? (atom == 0 ? a : b) : (atom == 2 ? c : d); }
};

template <class Make>
HWY_INLINE Four for_four(const Make& make) {
  return {make(0), make(1), make(2), make(3)};
}

HWY_INLINE Four operator-(const Four& x, const Four& y) { return {x.a - y.a, x.b - y.b, x.c - y.c, x.d - y.d}; }
HWY_INLINE Four operator*(const Four& x, const Four& y) { return {x.a * y.a, x.b * y.b, x.c * y.c, x.d * y.d}; }
HWY_INLINE Four operator+(const Four& x, float y) { return {x.a + y, x.b + y, x.c + y, x.d + y}; }
HWY_INLINE Four operator-(const Four& x, float y) { return {x.a - y, x.b - y, x.c - y, x.d - y}; }
HWY_INLINE Four operator*(float x, const Four& y) { return {x * y.a, x * y.b, x * y.c, x * y.d}; }

#include "engines/molecular/pairs/formulas.hpp"

enum class Variant : std::uint8_t { shifted, force_switched, general };

struct Partners {
  Vectors position;
  Floats charge;
};

HWY_INLINE Partners read_partners(const Cluster* clusters, const int* indices) {
  const auto xy = read_two_blocks([&](int block) DRUSE_LAMBDA { return clusters[indices[block]].data(); });
  const auto zq = read_two_blocks([&](int block) DRUSE_LAMBDA { return clusters[indices[block]].data() + 8; });
  return {{xy[0], xy[1], zq[0]}, zq[1]};
}

/// From the partners to one atom.
HWY_INLINE Vectors separation_from(const Partners& partners, const float* cluster, int atom) {
  return {cluster[atom] - partners.position.x, cluster[4 + atom] - partners.position.y,
          cluster[8 + atom] - partners.position.z};
}

/// One cluster's partners go through the stages a vector at a time, but each stage for many before the next. A loop
/// over all stages at once is too long for the processor to overlap its turns, and takes a third longer.
template <Variant Kind>
class RowKernel {
 public:
  explicit RowKernel(const PairJob& job) : job_(job), constants_(job.constants) {}

  HWY_INLINE void run(const PairList::Row& row, Energies* energies) {
    own_ = job_.clusters[row.cluster];
    own_.charge *= constants_.coulomb_factor;
    for (int done = 0; done < row.count; done += most_batches * blocks) {
      const int* partners = &job_.list.partners[row.first + done];
      const int batches = std::min(most_batches, (row.count - done + blocks - 1) / blocks);
      const int masked = std::clamp((row.masked - done + blocks - 1) / blocks, 0, batches);
      measure(partners, batches);
      for (int i = 0; i < masked; ++i) set_coulomb<true>(batches_[i], mask_bits(row, done + i * blocks));
      for (int i = masked; i < batches; ++i) set_coulomb<false>(batches_[i], ~Integers{});
      for (int atom = 0; atom < 4 && job_.kinds[4 * row.cluster + atom] != 0; ++atom)
        add_lennard_jones(atom, job_.coefficients + job_.kinds[4 * row.cluster + atom], partners, batches);
      push(partners, batches, job_.forces[row.cluster]);
    }
    if (!is_general || energies == nullptr) return;
    (*energies)[Term::coulomb] += sum_of_lanes(std::exchange(coulomb_, Floats{}));
    (*energies)[Term::lennard_jones] += sum_of_lanes(std::exchange(lennard_jones_, Floats{}));
  }

 private:
  static constexpr bool is_general = Kind == Variant::general;
  static constexpr int terms = is_general ? PairConstants::most_terms : PairConstants::quick_terms;
  static constexpr int most_batches = 384 / lanes;

  struct Batch {
    Partners partners;
    std::array<Floats, 4> squared, inverse, force;
  };

  /// Lane j of a block has the bits of atom j in its mask: 4 i for a pair that is seen, and 16 + 4 i if it is counted.
  [[nodiscard]] HWY_INLINE Integers mask_bits(const PairList::Row& row, int done) const {
    using Bits [[gnu::vector_size(16)]] = unsigned;
    return __builtin_bit_cast(
        Integers, joined<blocks>([&](int block) DRUSE_LAMBDA {
          const PairMask mask = done + block < row.masked ? job_.masks[row.first_mask + done + block] : PairMask();
          return static_cast<unsigned>((mask.seen & 0xffffU) | (mask.counted << 16U)) >> Bits{0, 1, 2, 3};
        }));
  }

  HWY_INLINE void measure(const int* indices, int count) {
    const Cluster own = own_;
    for (Batch* batch = batches_.data(); count-- > 0; ++batch, indices += blocks) {
      const Partners partners = read_partners(job_.clusters, indices);
      batch->partners = {{partners.position.x, partners.position.y, partners.position.z}, partners.charge};
#pragma GCC unroll 4
      for (int atom = 0; atom < 4; ++atom) {
        const Vectors d = separation_from(partners, own.data(), atom);
        const Floats squared = larger(dot(d, d), least_squared_distance);
        batch->squared[atom] = squared;
      }
    }
  }

  template <bool IsMasked>
  HWY_INLINE void set_coulomb(Batch& batch, Integers bits) {
    Separation<Four> r;
    r.squared = for_four([&](int atom) DRUSE_LAMBDA { return batch.squared[atom]; });
    r.inverse = for_four([&](int atom) DRUSE_LAMBDA { return inverse_root(r.squared[atom]); });
    r.is_seen = for_four([&](int atom) DRUSE_LAMBDA { return (bits & (1 << 4 * atom)) != 0 ? splat(1) : 0; });
    if constexpr (IsMasked) r.inverse = r.inverse * r.is_seen;
    auto pair = coulomb_pair<terms>(constants_, r);
#pragma GCC unroll 4
    for (int atom = 0; atom < 4; ++atom) {
      Floats charges = own_.charge[atom] * batch.partners.charge;  // NOLINT(misc-const-correctness): masked below
      if constexpr (IsMasked) charges = (bits & (1 << (16 + 4 * atom))) != 0 ? charges : 0;
      const auto is_near = r.squared[atom] < constants_.coulomb_reach;
      if constexpr (is_general) coulomb_ += is_near ? charges * pair.energy[atom] : 0;
      batch.force[atom] = is_near ? charges * pair.force[atom] : 0;
      batch.inverse[atom] = r.inverse[atom];
    }
  }

  HWY_INLINE void add_lennard_jones(int atom, const PairCoefficients* of_kind, const int* indices, int count) {
    const Modifier modifier =
        std::array{Modifier::shift, Modifier::force_switch, constants_.modifier}[static_cast<int>(Kind)];
    for (Batch* batch = batches_.data(); count-- > 0; ++batch, indices += blocks) {
      const auto [dispersion, repulsion] = read_two_blocks([&](int block) DRUSE_LAMBDA {
        return reinterpret_cast<const float*>(of_kind + job_.patterns[indices[block]]);
      });
      const Separation<Floats> r{batch->squared[atom], batch->inverse[atom], batch->inverse[atom] > 0 ? splat(1) : 0};
      const auto pair = lennard_jones_pair(constants_, modifier, r, dispersion, repulsion);
      const auto is_near = r.squared < constants_.lennard_jones_reach;
      batch->force[atom] = is_near ? batch->force[atom] + pair.force : batch->force[atom];
      if constexpr (is_general) lennard_jones_ += is_near ? pair.energy : 0;
    }
  }

  HWY_INLINE void push(const int* indices, int count, Cluster& own_force) {
    const Cluster own = own_;
    Cluster* const forces = job_.forces;
    std::array<Vectors, 4> pulls{};
    for (const Batch* batch = batches_.data(); count-- > 0; ++batch, indices += blocks) {
      Vectors pushes{};
#pragma GCC unroll 4
      for (int atom = 0; atom < 4; ++atom) {
        const Vectors d = separation_from(batch->partners, own.data(), atom);
        pulls[atom] = pulls[atom] + batch->force[atom] * d;
        pushes = pushes - batch->force[atom] * d;
      }
      add_four_blocks(std::array{pushes.x, pushes.y, pushes.z, Floats{}},
                      [&](int block) DRUSE_LAMBDA { return forces[indices[block]].data(); });
    }
    own_force.x += sum_of_blocks(block_sums({pulls[0].x, pulls[1].x, pulls[2].x, pulls[3].x}));
    own_force.y += sum_of_blocks(block_sums({pulls[0].y, pulls[1].y, pulls[2].y, pulls[3].y}));
    own_force.z += sum_of_blocks(block_sums({pulls[0].z, pulls[1].z, pulls[2].z, pulls[3].z}));
  }

  const PairJob job_;
  const PairConstants constants_;
  Cluster own_;
  Floats coulomb_{}, lennard_jones_{};
  alignas(64) std::array<Batch, most_batches> batches_;
};

template <Variant Kind>
HWY_NOINLINE void run_rows(const PairJob& job, Energies* energies) {
  RowKernel<Kind> kernel(job);
  for (const PairList::Row& row : job.list.rows) kernel.run(row, energies);
}

}  // namespace

void add_pair_forces(const PairJob& job, Energies* energies) {
  const Modifier modifier = job.constants.modifier;
  if (energies != nullptr || !job.constants.is_quick || modifier == Modifier::potential_switch)
    return run_rows<Variant::general>(job, energies);
  modifier == Modifier::force_switch ? run_rows<Variant::force_switched>(job, nullptr)
                                     : run_rows<Variant::shifted>(job, nullptr);
}

void prune_list(const PairList& from, const Cluster* clusters, int far, float reach, PairList& to) {
  const float most = square(reach);
  for (const PairList::Row& row : from.rows) {
    grow(to.partners, to.used + row.count + blocks + PairList::padding);
    const int* partners = &from.partners[row.first];
    int* end = std::copy_n(partners, row.masked, &to.partners[to.used]);
    const Cluster own = clusters[row.cluster];
    for (int done = row.masked; done < row.count; done += blocks) {
      const Partners others = read_partners(clusters, partners + done);
      Floats least = splat(most);
#pragma GCC unroll 4
      for (int atom = 0; atom < 4; ++atom) {
        const Vectors d = separation_from(others, own.data(), atom);
        const Floats squared = dot(d, d);
        least = squared < least ? squared : least;
      }
      const unsigned near = lanes_under(least, most);
#pragma GCC unroll 4
      for (int block = 0; block < blocks; ++block) {
        *end = partners[done + block];
        end += (near & (15U << 4U * block)) != 0 ? 1 : 0;
      }
    }
    to.close(row, end, far);
  }
}

}  // namespace druse::molecular::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace druse::molecular {

HWY_EXPORT(add_pair_forces);
HWY_EXPORT(prune_list);

void add_pair_forces(const PairJob& job, Energies* energies) { HWY_DYNAMIC_DISPATCH(add_pair_forces)(job, energies); }

void prune_list(const PairList& from, const Cluster* clusters, int far, float reach, PairList& to) {
  HWY_DYNAMIC_DISPATCH(prune_list)(from, clusters, far, reach, to);
}

}  // namespace druse::molecular
#endif
