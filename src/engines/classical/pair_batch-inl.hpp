// Carries pairs from a neighbour list into vector lanes and their forces back. Each pair moves as one Quad, which is
// several times faster than hardware gathers and scatters of single coordinates.
#if defined(DRUSE_PAIR_BATCH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DRUSE_PAIR_BATCH_INL
#undef DRUSE_PAIR_BATCH_INL
#else
#define DRUSE_PAIR_BATCH_INL
#endif

#include "base/simd-inl.hpp"
#include "crystal/neighbours.hpp"
#include "engines/classical/force_sums.hpp"
#include "engines/classical/pair_batch.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::HWY_NAMESPACE {

template <class T>
struct WeightedPairs {
  Pack3<T> vector;
  Pack<T> weight;
};

/// Walks the rows of one pair of species, a batch at a time.
template <class T>
class PairSweep {
 public:
  /// With `kept`, the vectors are written there, each at the place of its entry, for a later pass.
  PairSweep(const NeighbourList& list, int a, int b, PairBatch<T>& batch, Quad<T>* kept = nullptr)
      : list_(list), waiting_(list.rows(a, b)), kept_(kept) {
    const int room = PairBatch<T>::usual_size + list.longest_row() + widest_vector;
    grow(batch.vectors, room);
    grow(batch.slopes, room);
    vectors_ = batch.vectors.data();
    slopes_ = batch.slopes.data();
  }

  /// Loads the next batch, padded with distant pairs of no weight. False when there is none left.
  bool next() {
    if (waiting_.empty()) return false;
    const Quad<T>* HWY_RESTRICT positions = list_.positions<T>();
    const Quad<T>* HWY_RESTRICT shifts = list_.shifts<T>();
    const int* HWY_RESTRICT neighbours = list_.neighbours();
    const int* HWY_RESTRICT shift_indices = list_.shift_indices();
    if (kept_ != nullptr) vectors_ = kept_ + waiting_[0].begin;
    Quad<T>* HWY_RESTRICT out = vectors_;
    std::size_t taken = 0;
    for (; taken < waiting_.size() && out - vectors_ < PairBatch<T>::usual_size; ++taken) {
      const NeighbourList::Row row = waiting_[taken];
      auto origin = load_quad(positions[row.centre]);
      origin[3] = -row.weight;
      for (int entry = row.begin; entry < row.end; ++entry) {
        store_quad<T>(load_quad(positions[neighbours[entry]]) - origin + load_quad(shifts[shift_indices[entry]]),
                      *out++);
      }
    }
    size_ = static_cast<int>(out - vectors_);
    for (int i = 0; i < lanes<T>; ++i) out[i] = {1e3, 0, 0, 0};
    rows_ = waiting_.first(taken);
    waiting_ = waiting_.subspan(taken);
    return true;
  }

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] std::span<const NeighbourList::Row> rows() const { return rows_; }
  [[nodiscard]] int first_entry() const { return rows_.front().begin; }
  [[nodiscard]] T* slopes() const { return slopes_; }

  [[nodiscard]] HWY_INLINE WeightedPairs<T> pairs(int first) const {
    WeightedPairs<T> pairs;
    hn::LoadInterleaved4(Tag<T>(), &vectors_[first].x, pairs.vector.x, pairs.vector.y, pairs.vector.z, pairs.weight);
    return pairs;
  }

  /// Adds slope * vector to each centre's force, and takes it from the neighbour's.
  void scatter(Quad<T>* HWY_RESTRICT forces) const {
    const int* HWY_RESTRICT neighbours = list_.neighbours();
    const Quad<T>* HWY_RESTRICT vector = vectors_;
    const T* HWY_RESTRICT slope = slopes_;
    for (const NeighbourList::Row row : rows_) {
      QuadRegister<T> on_centre = {};
      for (int entry = row.begin; entry < row.end; ++entry) {
        const auto pull = load_quad(*vector++) * *slope++;
        on_centre += pull;
        store_quad<T>(load_quad(forces[neighbours[entry]]) - pull, forces[neighbours[entry]]);
      }
      store_quad<T>(load_quad(forces[row.centre]) + on_centre, forces[row.centre]);
    }
  }

 private:
  const NeighbourList& list_;
  std::span<const NeighbourList::Row> waiting_;
  std::span<const NeighbourList::Row> rows_;
  Quad<T>* kept_;
  Quad<T>* vectors_;
  T* slopes_;
  int size_ = 0;
};

}  // namespace druse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
