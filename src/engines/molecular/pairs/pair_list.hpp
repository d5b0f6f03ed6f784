#pragma once

#include "engines/molecular/pairs/cluster_grid.hpp"
#include "engines/molecular/topology.hpp"

namespace druse::molecular {

/// The atoms that each does not see.
class Exclusions {
 public:
  explicit Exclusions(const Topology& topology);

  [[nodiscard]] const std::vector<std::size_t>& starts() const { return starts_; }
  [[nodiscard]] const std::vector<int>& others() const { return others_; }

  [[nodiscard]] std::span<const int> of(int atom) const {
    return std::span(others_).subspan(starts_[atom], starts_[atom + 1] - starts_[atom]);
  }

 private:
  std::vector<std::size_t> starts_;
  std::vector<int> others_;
};

/// For two clusters of up to eight atoms, with bit i * size + j for a pair. A pair that is counted but not seen is
/// excluded, and has only the screening part of Coulomb's term.
struct PairMask {
  std::uint64_t seen = ~std::uint64_t{0}, counted = ~std::uint64_t{0};
};

/// The clusters that are near each of a range of real clusters. A pair of them is in one row only. A row is
/// followed by the grid's count of clusters, which stands for one far away, up to a whole vector.
struct PairList {
  static constexpr int padding = 3;

  struct Row {
    int cluster;
    int count, masked;  ///< the first `masked` partners have masks
    std::size_t first, first_mask;
  };

  std::vector<Row> rows;
  std::vector<int> partners;  ///< in use up to `used`
  std::size_t used = 0;
  std::vector<PairMask> masks;

  /// Ends the row whose partners have been written from `used` on.
  void close(Row row, int* end, int far) {
    std::fill_n(end, padding, far);
    row.first = used;
    row.count = static_cast<int>(end - &partners[used]);
    used += row.count + padding;
    rows.push_back(row);
  }

  void clear() {
    rows.clear();
    masks.clear();
    used = 0;
  }
};

/// Adds the rows of one real column, with the partners whose bounding boxes are within reach. Molecules must be whole.
void search_column(const ClusterGrid& grid, const Exclusions& exclusions, int column, float reach, PairList& list);

}  // namespace druse::molecular
