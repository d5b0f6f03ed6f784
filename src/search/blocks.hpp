#pragma once

#include <array>

#include "crystal/fingerprint.hpp"

namespace druse {

/// The share of the atoms that comes from each block. Those of absent blocks are zero.
using Fractions = Eigen::Vector4d;

/// What a search builds its cells from: one formula unit, or a mixture of two to four, as in Ni-Al or MgO-SiO2.
///
/// A cell is named by its `units`, whose digits in the base `radix` are the amounts of the blocks. So a cell that is n
/// times as large has n times the units, and with one block they are the number of formula units.
class Blocks {
 public:
  static constexpr int most = 4;
  static constexpr int most_mixed_atoms = 100;
  using Amounts = std::array<int, most>;

  explicit Blocks(std::vector<Composition> blocks);
  static Blocks parse(std::string_view formula);

  [[nodiscard]] int size() const { return static_cast<int>(blocks_.size()); }
  [[nodiscard]] bool is_mixture() const { return size() > 1; }
  [[nodiscard]] const std::vector<Composition>& all() const { return blocks_; }
  [[nodiscard]] std::string name() const;

  /// One of each.
  [[nodiscard]] Composition sum() const { return cell(units_from({1, 1, 1, 1})); }

  [[nodiscard]] Composition cell(int units) const;
  [[nodiscard]] int atoms_in(int units) const;
  [[nodiscard]] Amounts amounts_in(int units) const;
  [[nodiscard]] int units_from(const Amounts& amounts) const;

  /// Of the least multiple of the composition that is a cell, or 0 if it cannot be made of the blocks.
  [[nodiscard]] int units_of(const Composition& composition) const;

  /// The units of the smallest cell with the same proportions.
  [[nodiscard]] int proportions_of(int units) const;
  [[nodiscard]] int proportions_of(const Structure& structure) const {
    return proportions_of(units_of(structure.composition()));
  }

  /// Whether the second is a multiple of the first.
  [[nodiscard]] bool divides(int units, int larger) const;

  [[nodiscard]] Fractions fractions_of(int units) const;

  /// The units of all mixed and pure cells up to this size, the largest last.
  [[nodiscard]] std::vector<int> cells_up_to(int atoms) const;

  /// That of the structure, and for a mixture its proportions too, so that those of different ones are far apart.
  [[nodiscard]] Fingerprint marked(Fingerprint fingerprint, int units) const;

 private:
  /// Room for a doubled cell in each digit, and for four digits in an int.
  static constexpr int radix = 2 * most_mixed_atoms + 10;

  std::vector<Composition> blocks_;
  std::map<Element, Fractions> amounts_for_an_atom_;
};

}  // namespace druse
