#pragma once

#include "engines/dft/density_basis.hpp"
#include "engines/dft/grid.hpp"

// The terms of the energy. Each has a file, with its formula on top.
namespace druse {

/// An energy and its derivatives, at fixed coefficients of the orbitals.
struct Derivatives {
  double energy = 0;
  std::vector<Vec3> gradient;
  Mat3 virial = Mat3::Zero();  ///< dE/d(strain)
  bool wants_virial = true;    ///< if not, terms may leave out that and the energy

  /// More of the gradient, for DensityBasis::gradient_from. Terms of the orbitals leave it empty.
  Eigen::MatrixXcd by_structure_factor;

  explicit Derivatives(const Cell& cell) : gradient(cell.atoms(), Vec3::Zero()) {}
  explicit Derivatives(const DensityBasis& basis) : Derivatives(basis.cell) {
    by_structure_factor.setZero(basis.size(), basis.structure_factors.cols());
  }

  /// Adds that part to the gradient.
  void take_in_structure_factors(const DensityBasis& basis);

  /// In the program's units, for the atoms as they were given.
  [[nodiscard]] Evaluation as_evaluation(const Cell& cell) const;
};

/// A term that depends on the density. It follows the structure factors of its basis.
class DensityTerm {
 public:
  virtual ~DensityTerm() = default;

  /// Adds dE/d(density) to the potential, and its own to `derivatives` unless that is null.
  virtual void add(const Field& density, const Grid& grid, Field& potential, Derivatives* derivatives) const = 0;
};

std::unique_ptr<DensityTerm> local_term(const DensityBasis& basis);
std::unique_ptr<DensityTerm> hartree_term(const DensityBasis& basis);
std::unique_ptr<DensityTerm> xc_term(const DensityBasis& basis, Functional functional, int spins, Team& team);

/// All three.
std::vector<std::unique_ptr<DensityTerm>> density_terms(const DensityBasis& basis, const Method& method, Team& team);

/// Holds the product of any two orbitals without aliasing.
IntVec3 exact_grid_size(const DensityBasis& basis, const BandEngine& engine);

/// The orbitals of one k-point and spin, with the electrons in each.
struct OccupiedOrbitals {
  const PlaneWaves& waves;
  const BandSpace& space;
  const Block& psi;
  std::span<const double> electrons;
};

void add_kinetic_term(const OccupiedOrbitals& orbitals, Derivatives& derivatives);

/// The projectors that a BandSpace needs for the non-local term.
std::vector<ProjectorSet> nonlocal_projectors(const Cell& cell, const PlaneWaves& waves, Team& team);
void add_nonlocal_term(const Cell& cell, const OccupiedOrbitals& orbitals, const Block& projections, Team& team,
                       Derivatives& derivatives);

void add_ewald_term(const DensityBasis& basis, Derivatives& derivatives);

}  // namespace druse
