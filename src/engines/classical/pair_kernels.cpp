#include "engines/classical/pair_kernels.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/classical/pair_kernels.cpp"
#include <hwy/foreach_target.h>

#include "engines/classical/pair_batch-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::HWY_NAMESPACE {

// Each step is a loop of its own over the batch: short loops overlap their iterations, where one long one would wait.
template <class T>
double near_pairs(const NeighbourList& list, int a, int b, const PairTable<T>& table, PairBatch<T>& batch,
                  ForceSums& sums) {
  using Table = PairTable<T>;
  using Bits = typename Table::Bits;
  const auto range_squared = all<T>(square(table.range));
  const Quad<T>* HWY_RESTRICT cubics = table.cubics.data();
  auto virial = zero_outer<T>();
  auto closest = range_squared;
  for (PairSweep<T> sweep(list, a, b, batch); sweep.next();) {
    const int size = padded(sweep.size(), lanes<T>);
    grow(batch.indices, size);
    grow(batch.looked_up, size);
    grow(batch.columns, 5 * size);
    Bits* HWY_RESTRICT indices = batch.indices.data();
    Quad<T>* HWY_RESTRICT looked_up = batch.looked_up.data();
    T* HWY_RESTRICT columns = batch.columns.data();
    for (int i = 0; i < size; i += lanes<T>) {
      const auto [vector, weight] = sweep.pairs(i);
      const auto exact = dot(vector, vector);
      const auto s = hn::Max(hn::Min(exact, range_squared), all<T>(Table::least_s));
      const auto index = hn::ShiftRight<Table::low_bits>(hn::BitCast(Tag<Bits>(), s));
      closest = hn::Min(closest, s);
      store(index - hn::Set(Tag<Bits>(), Table::first_index), indices + i);
      T* column = columns + 5 * i;
      store3(vector, column);
      store(s - hn::BitCast(Tag<T>(), hn::ShiftLeft<Table::low_bits>(index)), column + 3 * lanes<T>);
      store(hn::IfThenElseZero(exact < range_squared, weight), column + 4 * lanes<T>);
    }
#pragma GCC unroll 4
    for (int i = 0; i < size; ++i) store_quad<T>(load_quad(cubics[indices[i]]), looked_up[i]);
    auto energy = all<T>(0);
    for (int i = 0; i < size; i += lanes<T>) {
      const T* column = columns + 5 * i;
      const auto vector = load3(column);
      const auto t = load(column + 3 * lanes<T>);
      const auto weight = load(column + 4 * lanes<T>);
      std::array<Pack<T>, 4> c;
      hn::LoadInterleaved4(Tag<T>(), &looked_up[i].x, c[0], c[1], c[2], c[3]);
      const auto upper = c[3] * t + c[2];
      const auto middle = upper * t + c[1];
      const auto slope = (weight + weight) * ((c[3] * t + upper) * t + middle);  // (dE/dr) / r = 2 dE/ds
      energy += weight * (middle * t + c[0]);
      store(slope, sweep.slopes() + i);
      add_outer(virial, slope * vector, vector);
    }
    sweep.scatter(sums.forces<T>());
    sums.energy += sum(energy);
  }
  flush(virial, sums.strain_derivative);
  return std::sqrt(least(closest));
}

double near_pairs_single(const NeighbourList& list, int a, int b, const PairTable<float>& table,
                         PairBatch<float>& batch, ForceSums& sums) {
  return near_pairs(list, a, b, table, batch, sums);
}

double near_pairs_double(const NeighbourList& list, int a, int b, const PairTable<double>& table,
                         PairBatch<double>& batch, ForceSums& sums) {
  return near_pairs(list, a, b, table, batch, sums);
}

/// `scratch` holds, for each vector of lanes, the forces on its atoms, then 6 C6 and the shift for each species of
/// centre.
template <bool HasShift>
void far_rows(const NeighbourList& list, const Tail& tail, float* HWY_RESTRICT scratch, int stride, ForceSums& sums) {
  constexpr int width = lanes<float>;
  const AtomBlocks::Block* HWY_RESTRICT blocks = list.blocks().blocks().data();
  const Quad<float>* HWY_RESTRICT shifts = list.shifts<float>();
  const int* HWY_RESTRICT block_of_entry = list.neighbours();
  const int* HWY_RESTRICT shift_of_entry = list.shift_indices();
  const auto join_squared = all<float>(square(tail.join));
  const auto cutoff_squared = all<float>(square(tail.cutoff));
  std::array<double, 6> total_virial{};
  for (const NeighbourList::Row row : list.all_rows()) {
    const auto centre = all3(list.positions<float>()[row.centre]);
    const auto weight = all<float>(row.weight);
    const int parameters = (3 + 2 * list.species_of(row.centre)) * width;
    auto on_centre = zero3<float>();
    auto virial = zero_outer<float>();
    auto energy = all<float>(0);
    for (int entry = row.begin; entry < row.end; ++entry) {
      const AtomBlocks::Block& block = blocks[block_of_entry[entry]];
      const auto shift = all3(shifts[shift_of_entry[entry]]);
      float* own = scratch + static_cast<std::ptrdiff_t>(block_of_entry[entry]) * stride * AtomBlocks::width;
      for (int lane = 0; lane < AtomBlocks::width; lane += width, own += stride * width) {
        const auto vector =
            (Pack3<float>{load(&block.x[lane]), load(&block.y[lane]), load(&block.z[lane])} - centre) + shift;
        const auto s = dot(vector, vector);
        const auto in_range = s < cutoff_squared;
        // With m = max(s, join^2), the slope (dE/dr) / r is 6 C6 / m^4, and tail = slope (s / 2 - 2 m / 3) - shift.
        const auto m = hn::Max(s, join_squared);
        const auto slope = hn::IfThenElseZero(in_range, weight * load(own + parameters) / ((m * m) * (m * m)));
        energy += slope * m;
        if constexpr (HasShift)
          energy += hn::IfThenElseZero(in_range, all<float>(1.5) * weight * load(own + parameters + width));
        const auto pull = slope * vector;
        on_centre = on_centre + pull;
        add_outer(virial, pull, vector);
        store3(load3(own) - pull, own);
      }
    }
    Quad<double>& force = sums.forces<double>()[row.centre];
    force = {force.x + sum(on_centre.x), force.y + sum(on_centre.y), force.z + sum(on_centre.z), 0};
    sums.energy -= 2.0 / 3 * sum(energy);
    flush(virial, total_virial);
  }
  sums.energy += (total_virial[0] + total_virial[1] + total_virial[2]) / 2;  // the sum of slope * s
  for (int i = 0; i < 6; ++i) sums.strain_derivative[i] += total_virial[i];
}

void far_pairs(const NeighbourList& list, std::span<const Tail> tails, AlignedVector<float>& scratch, ForceSums& sums) {
  constexpr int width = lanes<float>;
  const int species = list.species_count();
  const int stride = 3 + 2 * species;
  const auto& blocks = list.blocks().blocks();
  scratch.assign(blocks.size() * stride * AtomBlocks::width, 0);
  const auto for_each_atom = [&](const auto& visit) {
    for (std::size_t slot = 0; slot < blocks.size() * AtomBlocks::width; ++slot) {
      const int atom = blocks[slot / AtomBlocks::width].atom[slot % AtomBlocks::width];
      if (atom >= 0) visit(atom, &scratch[slot / width * stride * width + slot % width]);
    }
  };
  for_each_atom([&](int atom, float* own) {
    for (int a = 0; a < species; ++a) {
      const Tail& tail = tails[a * species + list.species_of(atom)];
      own[(3 + 2 * a) * width] = static_cast<float>(6 * tail.c6);
      own[(4 + 2 * a) * width] = static_cast<float>(tail.shift);
    }
  });
  const bool has_shift = std::ranges::any_of(tails, [](const Tail& tail) { return tail.shift != 0; });
  (has_shift ? far_rows<true> : far_rows<false>)(list, tails[0], scratch.data(), stride, sums);
  for_each_atom([&](int atom, const float* own) {
    Quad<double>& force = sums.forces<double>()[atom];
    force = {force.x + own[0], force.y + own[width], force.z + own[2 * width], 0};
  });
}

}  // namespace druse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace druse {

HWY_EXPORT(near_pairs_single);
HWY_EXPORT(near_pairs_double);
HWY_EXPORT(far_pairs);

double add_near_pairs(const NeighbourList& list, int a, int b, const PairTable<float>& table, PairBatch<float>& batch,
                      ForceSums& sums) {
  return HWY_DYNAMIC_DISPATCH(near_pairs_single)(list, a, b, table, batch, sums);
}

double add_near_pairs(const NeighbourList& list, int a, int b, const PairTable<double>& table, PairBatch<double>& batch,
                      ForceSums& sums) {
  return HWY_DYNAMIC_DISPATCH(near_pairs_double)(list, a, b, table, batch, sums);
}

void add_far_pairs(const NeighbourList& list, std::span<const Tail> tails, AlignedVector<float>& scratch,
                   ForceSums& sums) {
  HWY_DYNAMIC_DISPATCH(far_pairs)(list, tails, scratch, sums);
}

}  // namespace druse
#endif
