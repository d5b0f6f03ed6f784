#pragma once

#include "crystal/site_index.hpp"
#include "motion/phonons/crystal.hpp"

namespace druse::phonons {

/// The cell in which atoms are displaced. Its atoms are in the order of supercell(): all copies of the primitive
/// cell's first atom, the one at home before the others, then those of its second, and so on.
class Supercell {
 public:
  /// Atoms of the primitive cell times atoms of the supercell.
  static constexpr double most_pairs = 4e6;
  static constexpr double most_atoms = 50'000;

  /// An operation of the crystal, with the translation that keeps one atom in the home cell.
  struct Mapping {
    Mat3 rotation;            ///< Cartesian
    std::vector<int> images;  ///< of all the atoms
  };

  Supercell(Crystal crystal, const IntMat3& multiple);

  /// Throws if so many primitive cells are over the limits.
  static void check_size(const Crystal& crystal, double cells);

  [[nodiscard]] const Crystal& crystal() const { return crystal_; }
  [[nodiscard]] const IntMat3& multiple() const { return multiple_; }
  [[nodiscard]] Mat3 lattice() const { return crystal_.cell.lattice * multiple_.cast<double>(); }
  [[nodiscard]] int cells() const { return static_cast<int>(translations_.size()); }
  [[nodiscard]] int size() const { return cells() * crystal_.cell.size(); }

  /// The distance from an atom to its nearest periodic image.
  [[nodiscard]] double width() const;

  /// Those of the crystal that map the supercell's lattice on itself, the identity first.
  [[nodiscard]] const std::vector<Operation>& operations() const { return operations_; }

  [[nodiscard]] int at_home(int primitive_atom) const { return primitive_atom * cells(); }
  [[nodiscard]] int original_of(int atom) const { return atom / cells(); }

  /// The lattice vector from its original to an atom. This and positions are in units of the primitive axes.
  [[nodiscard]] const Vec3& translation_of(int atom) const { return translations_[atom % cells()]; }
  [[nodiscard]] Vec3 position(int atom) const {
    return crystal_.cell.fractional[original_of(atom)] + translation_of(atom);
  }
  [[nodiscard]] int atom_at(const Vec3& position) const;

  /// The atom of the primitive cell that an operation takes another to.
  [[nodiscard]] int image_of(int primitive_atom, const Operation& operation) const {
    return original_of(atom_at(operation(crystal_.cell.fractional[primitive_atom])));
  }

  /// The first atom of the primitive cell that is equivalent to this one.
  [[nodiscard]] int representative_of(int primitive_atom) const;

  [[nodiscard]] Mat3 cartesian_rotation(const Operation& operation) const;
  [[nodiscard]] Mapping mapping(const Operation& operation, int primitive_atom) const;

  /// One of each set of equivalent waves that are periodic in the supercell, Γ first.
  [[nodiscard]] std::vector<Vec3> commensurate_wave_vectors() const;

 private:
  Crystal crystal_;
  IntMat3 multiple_;
  Mat3 inverse_multiple_;
  std::vector<Vec3> translations_;
  std::vector<Operation> operations_;
  SiteIndex sites_;
};

/// A small multiple of the primitive cell that keeps all its symmetry, and has no lattice vector under `width` Å. If
/// `ample_atoms` allow it, the centres of the zone's faces, edges and corners are commensurate with it.
IntMat3 multiple_across(const Crystal& crystal, double width, int ample_atoms);

}  // namespace druse::phonons
