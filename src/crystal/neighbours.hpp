#pragma once

#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "base/simd.hpp"
#include "crystal/atom_blocks.hpp"
#include "crystal/neighbour_scan.hpp"
#include "crystal/symmetry.hpp"

namespace druse {

/// The pairs of a periodic structure within a cut-off, with all their images, for any cell.
///
/// With a symmetry, only one atom of each orbit is a centre, and its pairs carry weights. The weighted sum of a pair
/// function is then the sum over the whole cell, and the group average of its gradient is the whole gradient.
///
/// The list reaches a skin further than asked and is kept while no pair can have crossed it, so it also holds pairs
/// beyond the cut-off.
class NeighbourList {
 public:
  enum class Listing : std::uint8_t {
    each_pair_once,
    all_around_each_centre,  ///< every pair of species has one row for each centre, in the same order
    whole_blocks,  ///< each pair once, in all_rows(), as AtomBlocks of mixed species; a centre's own includes itself
  };

  /// The entries [begin, end) are the neighbours of one species around one centre.
  struct Row {
    int centre;
    int begin;
    int end;
    float weight;
  };

  NeighbourList(Listing listing, double skin) : listing_(listing), skin_(skin) {}

  void update(const Structure& structure, double cutoff, const Symmetry* symmetry = nullptr);
  void set_skin(double skin) { skin_ = skin; }
  void reset() { elements_.clear(); }

  /// The elements present, by atomic number; a species is an index into this.
  [[nodiscard]] const std::vector<Element>& species() const { return species_; }
  [[nodiscard]] int species_count() const { return static_cast<int>(species_.size()); }
  [[nodiscard]] int species_of(int atom) const { return species_of_atom_[atom]; }
  [[nodiscard]] int atoms_of(int species) const { return atoms_of_species_[species]; }
  [[nodiscard]] int atoms() const { return static_cast<int>(species_of_atom_.size()); }

  /// Rows with centres of species a and neighbours of species b. Where pairs are listed once, a <= b.
  [[nodiscard]] std::span<const Row> rows(int a, int b) const {
    const int pair = a * species_count() + b;
    return std::span(rows_).subspan(first_row_[pair], first_row_[pair + 1] - first_row_[pair]);
  }
  [[nodiscard]] std::span<const Row> all_rows() const { return rows_; }
  [[nodiscard]] int entry_count() const { return rows_.empty() ? 0 : rows_.back().end; }
  [[nodiscard]] int longest_row() const { return longest_row_; }

  /// Entry e of a row stands for the vector positions[neighbours[e]] + shifts[shift_indices[e]] - positions[centre].
  [[nodiscard]] const int* neighbours() const { return neighbours_.data(); }
  [[nodiscard]] const int* shift_indices() const { return shift_indices_.data(); }
  template <class T>
  [[nodiscard]] const Quad<T>* positions() const {
    return std::get<Points<T>>(positions_).data();
  }
  template <class T>
  [[nodiscard]] const Quad<T>* shifts() const {
    return std::get<Points<T>>(shifts_).data();
  }
  [[nodiscard]] const AtomBlocks& blocks() const { return blocks_; }

  /// Calls visit(centre, neighbour, vector, weight) for the pairs within the cut-off.
  template <class Visit>
  void for_each_pair(Visit visit) const {
    for (const Row& row : rows_) {
      const Quad<double>& centre = positions<double>()[row.centre];
      for (int entry = row.begin; entry < row.end; ++entry) {
        const Quad<double>& other = positions<double>()[neighbours_[entry]];
        const Quad<double>& shift = shifts<double>()[shift_indices_[entry]];
        const Vec3 vector(other.x + shift.x - centre.x, other.y + shift.y - centre.y, other.z + shift.z - centre.z);
        if (vector.squaredNorm() < cutoff_ * cutoff_) visit(row.centre, neighbours_[entry], vector, double{row.weight});
      }
    }
  }

 private:
  template <class T>
  using Points = std::vector<Quad<T>>;
  using BothPrecisions = std::tuple<Points<float>, Points<double>>;

  [[nodiscard]] bool still_holds(const Structure& structure, double cutoff, const Symmetry* symmetry) const;
  void choose_images(const Structure& structure);
  void place(const Structure& structure);
  void rank_orbits(const Symmetry* symmetry);
  void list_pairs(int a, int b, float range);
  void add_halved_rows(NeighbourScan scan, int rank);
  void add_row(const NeighbourScan& scan, float share);

  Listing listing_;
  double skin_;
  double cutoff_ = 0;

  // As they were when the list was built.
  double range_ = 0;
  Mat3 inverse_lattice_;
  std::vector<Element> elements_;
  std::vector<Vec3> fractional_;
  std::vector<int> orbit_of_atom_;

  std::vector<Element> species_;
  std::vector<int> species_of_atom_;
  std::vector<int> atoms_of_species_;
  std::vector<Vec3> home_cell_;       ///< the lattice vector that takes each atom into the reduced cell
  std::vector<Vec3> lattice_shifts_;  ///< in order, so that shift n - 1 - i is minus shift i
  BothPrecisions positions_;
  BothPrecisions shifts_;

  AtomBlocks blocks_;
  std::vector<int> rank_of_lane_;    ///< orders the orbits, so that a pair is listed from its lower one
  std::vector<int> weight_of_atom_;  ///< the size of its orbit for a centre, else 0
  std::vector<AtomBlocks::Image> near_;
  std::vector<Row> rows_;
  std::vector<int> first_row_;
  std::vector<int> neighbours_;
  std::vector<int> shift_indices_;
  int longest_row_ = 0;
};

}  // namespace druse
