// One atom of a cluster meets a vector of partners, so atoms without Lennard-Jones terms skip them.
#include "engines/molecular/pairs/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/molecular/pairs/kernels.cpp"
#include <hwy/foreach_target.h>

#include "engines/molecular/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::molecular::HWY_NAMESPACE {
namespace {

#define DRUSE_FORMULA HWY_INLINE
#include "engines/molecular/pairs/formulas.hpp"
#undef DRUSE_FORMULA

/// Keeps r^-12 finite for atoms that coincide.
constexpr float least_squared_distance = 4e-7F;

enum class Variant : std::uint8_t { shifted, force_switched, general };

struct Partners {
  Vectors position;
  Floats charge;
};

HWY_INLINE Partners read_partners(const Cluster* clusters, const int* indices) {
  const auto xy = read_two_blocks([&](int block) HWY_ATTR { return clusters[indices[block]].data(); });
  const auto zq = read_two_blocks([&](int block) HWY_ATTR { return clusters[indices[block]].data() + 8; });
  return {{xy[0], xy[1], zq[0]}, zq[1]};
}

/// From the partners to one atom.
HWY_INLINE Vectors separation_from(const Partners& partners, const float* cluster, int atom) {
  return {cluster[atom] - partners.position.x, cluster[4 + atom] - partners.position.y,
          cluster[8 + atom] - partners.position.z};
}

template <Variant Kind>
class RowKernel {
 public:
  HWY_INLINE RowKernel(const PairJob& job, const PairConstants& constants, const PairList::Row& row)
      : job_(job), constants_(constants), row_(row), own_(job.clusters[row.cluster]) {
    own_.charge *= constants.coulomb_factor;
    for (int atom = 0; atom < 4; ++atom) kinds_[atom] = job.kinds[4 * row.cluster + atom];
  }

  HWY_INLINE void run(Energies* energies) {
    const int* partners = &job_.list.partners[row_.first];
    int done = 0;
    for (; done < (is_general ? row_.count : row_.masked); done += blocks) meet<true>(partners + done, done);
    if constexpr (!is_general) {
      for (; done < row_.count; done += blocks) meet<false>(partners + done, done);
    }
    Cluster& total = job_.forces[row_.cluster];
    total.x += sum_of_blocks(block_sums({pulls_[0].x, pulls_[1].x, pulls_[2].x, pulls_[3].x}));
    total.y += sum_of_blocks(block_sums({pulls_[0].y, pulls_[1].y, pulls_[2].y, pulls_[3].y}));
    total.z += sum_of_blocks(block_sums({pulls_[0].z, pulls_[1].z, pulls_[2].z, pulls_[3].z}));
    if (!is_general || energies == nullptr) return;
    (*energies)[Term::coulomb] += sum_of_lanes(coulomb_);
    (*energies)[Term::lennard_jones] += sum_of_lanes(lennard_jones_);
  }

 private:
  static constexpr bool is_general = Kind == Variant::general;
  static constexpr int terms = is_general ? PairConstants::most_terms : PairConstants::quick_terms;

  /// Lane j of a block has the bits of atom j in its mask: 4 i for a pair that is seen, and 16 + 4 i if it is counted.
  [[nodiscard]] HWY_INLINE Integers mask_bits(int done) const {
    using Bits [[gnu::vector_size(16)]] = unsigned;
    return __builtin_bit_cast(Integers, joined<blocks>([&](int block) HWY_ATTR {
      const PairMask mask = done + block < row_.masked ? job_.masks[row_.first_mask + done + block] : PairMask();
      return static_cast<unsigned>((mask.seen & 0xffffU) | (mask.counted << 16U)) >> Bits{0, 1, 2, 3};
    }));
  }

  template <bool IsMasked>
  HWY_INLINE void meet(const int* indices, int done) {
    const Modifier modifier =
        std::array{Modifier::shift, Modifier::force_switch, constants_.modifier}[static_cast<int>(Kind)];
    const Partners partners = read_partners(job_.clusters, indices);
    const Integers bits = IsMasked ? mask_bits(done) : Integers{};
    Vectors pushes{};
#pragma GCC unroll 4
    for (int atom = 0; atom < 4; ++atom) {
      const Vectors d = separation_from(partners, own_.data(), atom);
      Separation<Floats> r{dot(d, d), {}, splat(1)};
      r.inverse = inverse_root(larger(r.squared, least_squared_distance));
      Floats charges = own_.charge[atom] * partners.charge;
      if constexpr (IsMasked) {
        r.is_seen = (bits & (1 << 4 * atom)) != 0 ? r.is_seen : 0;
        r.inverse *= r.is_seen;
        charges = (bits & (1 << (16 + 4 * atom))) != 0 ? charges : 0;
      }
      const auto coulomb = coulomb_pair<terms>(constants_, r);
      Floats force = r.squared < constants_.coulomb_reach ? charges * coulomb.force : 0;
      if constexpr (is_general) coulomb_ += r.squared < constants_.coulomb_reach ? charges * coulomb.energy : 0;
      if (kinds_[atom] != 0) {
        const auto [dispersion, repulsion] = read_two_blocks([&](int block) HWY_ATTR {
          return reinterpret_cast<const float*>(job_.coefficients + kinds_[atom] + job_.patterns[indices[block]]);
        });
        const auto pair = lennard_jones_pair(constants_, modifier, r, dispersion, repulsion);
        force = r.squared < constants_.lennard_jones_reach ? force + pair.force : force;
        if constexpr (is_general) lennard_jones_ += r.squared < constants_.lennard_jones_reach ? pair.energy : 0;
      }
      pulls_[atom] = pulls_[atom] + force * d;
      pushes = pushes - force * d;
    }
    add_four_blocks(std::array{pushes.x, pushes.y, pushes.z, Floats{}},
                    [&](int block) HWY_ATTR { return job_.forces[indices[block]].data(); });
  }

  const PairJob& job_;
  const PairConstants& constants_;
  const PairList::Row row_;
  Cluster own_;
  std::array<int, 4> kinds_;
  std::array<Vectors, 4> pulls_{};
  Floats coulomb_{}, lennard_jones_{};
};

template <Variant Kind>
HWY_NOINLINE void run_rows(const PairJob job, Energies* energies) {
  const PairConstants constants = job.constants;  // a copy, which no store can change
  for (const PairList::Row& row : job.list.rows) RowKernel<Kind>(job, constants, row).run(energies);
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
