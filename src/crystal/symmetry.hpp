#pragma once

#include <span>
#include <vector>

#include "crystal/structure.hpp"

namespace druse {

class SiteIndex;

/// x -> rotation x + translation, in fractional coordinates.
struct Operation {
  IntMat3 rotation = IntMat3::Identity();
  Vec3 translation = Vec3::Zero();

  Vec3 operator()(const Vec3& x) const { return rotation.cast<double>() * x + translation; }

  /// This operation after `first`.
  Operation operator*(const Operation& first) const { return {rotation * first.rotation, (*this)(first.translation)}; }

  /// Equal but for a lattice translation.
  [[nodiscard]] bool same_as(const Operation& other) const {
    return rotation == other.rotation && centred(translation - other.translation).cwiseAbs().maxCoeff() < 2e-3;
  }
};

/// All products of the generators, the identity first. Empty if there are more than `most`.
std::vector<Operation> generated_group(std::span<const Operation> generators, std::size_t most);

/// A group of operations as it acts on the atoms of one structure.
class Symmetry {
 public:
  /// A set of equivalent atoms.
  struct Orbit {
    int representative;
    int size;
    Mat3 site_average;  ///< projects a fractional displacement of the representative on those that its site allows
  };

  /// No symmetry: every atom is its own orbit.
  explicit Symmetry(int atoms);

  /// Throws unless every operation maps the atoms on one another to within `tolerance` Å.
  Symmetry(const Structure& structure, std::vector<Operation> group, double tolerance);

  [[nodiscard]] bool is_trivial() const { return operations_.size() == 1; }
  [[nodiscard]] const std::vector<Operation>& operations() const { return operations_; }
  [[nodiscard]] const std::vector<Orbit>& orbits() const { return orbits_; }
  [[nodiscard]] const std::vector<int>& orbit_of_atom() const { return orbit_of_atom_; }

  /// The fractional rotation that takes the orbit's representative to this atom.
  [[nodiscard]] const Mat3& rotation_to(int atom) const { return rotations_[operation_of_atom_[atom]]; }

  /// Makes a nearly symmetric cell and its atoms exactly so.
  void impose_on(Structure& structure) const;

  /// Averages Cartesian vectors on the atoms, such as forces, over the group.
  void symmetrise(const Mat3& lattice, std::span<Vec3> vectors) const;

  /// Averages a Cartesian tensor, such as the stress, over the group.
  [[nodiscard]] Mat3 symmetrised(const Mat3& lattice, const Mat3& tensor) const;

 private:
  void add_orbit(const Structure& structure, const SiteIndex& sites, int representative);

  std::vector<Operation> operations_;
  double tolerance_ = 0;
  std::vector<Mat3> rotations_;
  std::vector<Mat3> inverse_rotations_;
  Eigen::Matrix<double, 9, 9> tensor_average_;
  std::vector<Orbit> orbits_;
  std::vector<int> orbit_of_atom_;
  std::vector<int> operation_of_atom_;
};

/// A structure, and a symmetry that it has exactly.
struct SymmetricStructure {
  Structure structure;
  Symmetry symmetry;
};

SymmetricStructure without_symmetry(Structure structure);

/// Moves the atoms and strains the cell so that operations which hold to within `tolerance` Å hold exactly.
SymmetricStructure made_symmetric(Structure structure, std::vector<Operation> group, double tolerance);

}  // namespace druse
