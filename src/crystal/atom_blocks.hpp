#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/simd.hpp"

namespace druse {

/// Atoms sorted into compact blocks of one species each, which a kernel reads with whole vector loads, and a tree of
/// bounding boxes over them.
class AtomBlocks {
 public:
  static constexpr int width = widest_vector;

  /// Empty lanes have atom -1 and lie far away.
  struct alignas(64) Block {
    std::array<float, width> x, y, z;
    std::array<int, width> atom;
  };

  /// Sorts the atoms anew. With `species` 1, all atoms count as the same.
  void build(std::span<const Quad<double>> positions, std::span<const int> species_of_atom, int species);

  /// Updates the coordinates, but neither the order nor the boxes.
  void move(std::span<const Quad<double>> positions);

  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  [[nodiscard]] int first_block(int species) const { return first_block_[species]; }
  [[nodiscard]] int end_block(int species) const { return first_block_[species + 1]; }

  struct Image {
    int block;
    int shift;
  };

  /// The shifted blocks of a species whose boxes come within range of a block's box.
  void find_near(int block, int species, std::span<const Quad<float>> shifts, float range,
                 std::vector<Image>& near) const;

 private:
  struct Node {
    std::array<float, 3> centre, half_size;
    int block;  ///< -1 for an inner node
    int after;  ///< the node that follows this one's subtree
  };

  void split(std::span<int> atoms, std::span<const Quad<double>> positions);

  std::vector<Block> blocks_;
  std::vector<Node> nodes_;  ///< depth first
  std::vector<int> node_of_block_;
  std::vector<int> first_block_;
  std::vector<int> root_;
  std::vector<int> order_;
};

}  // namespace druse
