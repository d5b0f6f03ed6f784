#include "crystal/atom_blocks.hpp"

#include <algorithm>
#include <cmath>

#include "base/algebra.hpp"

namespace druse {
namespace {

Vec3 as_vector(const Quad<double>& quad) { return {quad.x, quad.y, quad.z}; }

}  // namespace

void AtomBlocks::build(std::span<const Quad<double>> positions, std::span<const int> species_of_atom, int species) {
  blocks_.clear();
  nodes_.clear();
  node_of_block_.clear();
  root_.clear();
  first_block_.assign(1, 0);
  for (int kind = 0; kind < species; ++kind) {
    order_.clear();
    for (int atom = 0; atom < std::ssize(positions); ++atom) {
      if (species == 1 || species_of_atom[atom] == kind) order_.push_back(atom);
    }
    root_.push_back(static_cast<int>(nodes_.size()));
    split(order_, positions);
    first_block_.push_back(static_cast<int>(blocks_.size()));
  }
  move(positions);
}

void AtomBlocks::split(std::span<int> atoms, std::span<const Quad<double>> positions) {
  Eigen::AlignedBox3d box;
  for (const int atom : atoms) box.extend(as_vector(positions[atom]));
  const Eigen::Vector3f centre = box.center().cast<float>();
  const Eigen::Vector3f half = box.sizes().cast<float>() / 2;
  const std::size_t node = nodes_.size();
  nodes_.push_back({{centre.x(), centre.y(), centre.z()}, {half.x(), half.y(), half.z()}, -1, 0});
  const int count = static_cast<int>(atoms.size());
  if (count <= width) {
    nodes_[node].block = static_cast<int>(blocks_.size());
    node_of_block_.push_back(static_cast<int>(node));
    Block& block = blocks_.emplace_back();
    block.x.fill(1e9F);
    block.atom.fill(-1);
    std::ranges::copy(atoms, block.atom.begin());
  } else {
    int axis = 0;
    half.maxCoeff(&axis);
    const int lower = padded(count / 2, width);
    std::ranges::nth_element(atoms, atoms.begin() + lower, {},
                             [&](int atom) { return as_vector(positions[atom])[axis]; });
    split(atoms.first(lower), positions);
    split(atoms.subspan(lower), positions);
  }
  nodes_[node].after = static_cast<int>(nodes_.size());
}

void AtomBlocks::move(std::span<const Quad<double>> positions) {
  for (Block& block : blocks_) {
    for (int lane = 0; lane < width && block.atom[lane] >= 0; ++lane) {
      const Quad<double>& position = positions[block.atom[lane]];
      block.x[lane] = static_cast<float>(position.x);
      block.y[lane] = static_cast<float>(position.y);
      block.z[lane] = static_cast<float>(position.z);
    }
  }
}

void AtomBlocks::find_near(int block, int species, std::span<const Quad<float>> shifts, float range,
                           std::vector<Image>& near) const {
  near.clear();
  const Node& own = nodes_[node_of_block_[block]];
  const int root = root_[species];
  for (int shift = 0; shift < std::ssize(shifts); ++shift) {
    const std::array offset = {shifts[shift].x - own.centre[0], shifts[shift].y - own.centre[1],
                               shifts[shift].z - own.centre[2]};
    for (int at = root; at < nodes_[root].after;) {
      const Node& node = nodes_[at];
      float gap_squared = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const float gap = std::abs(node.centre[axis] + offset[axis]) - node.half_size[axis] - own.half_size[axis];
        gap_squared += square(gap + std::abs(gap)) / 4;
      }
      const bool is_near = gap_squared <= range * range;
      if (is_near && node.block >= 0) near.push_back({node.block, shift});
      at = is_near ? at + 1 : node.after;
    }
  }
}

}  // namespace druse
