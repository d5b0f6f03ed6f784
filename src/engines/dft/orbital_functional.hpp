#pragma once

#include "engines/detail.hpp"
#include "engines/dft/electrons.hpp"

namespace druse {

/// A block of occupied orbitals for each spin that has any.
using Orbitals = std::vector<BlockPtr>;

/// The DFT engine's second face: the energy, H psi and the forces of given orbitals, which need not be the ground
/// state. It works at Γ, in a fixed cell, with fixed occupations, and in single precision.
class OrbitalFunctional {
 public:
  /// Throws if the method asks for other k-points, or the electrons do not fill whole bands.
  OrbitalFunctional(Method method, const Structure& structure, Team& team, const BandDevice& device = {});

  [[nodiscard]] const BandSpace& space() const { return *space_; }
  [[nodiscard]] const PlaneWaves& waves() const { return waves_; }
  [[nodiscard]] double electrons_in_a_band() const { return 2.0 / method_.spins; }
  [[nodiscard]] const std::vector<int>& bands() const { return bands_; }

  void move_atoms(const Structure& structure);

  /// Orthonormal: the lowest in the potential of free atoms, roughly.
  [[nodiscard]] Orbitals starting_orbitals();

  /// H psi. Unless it is null, the evaluation gets the forces, and the energy and the stress if the detail says so.
  Orbitals apply(const Orbitals& psi, Evaluation* evaluation = nullptr, Detail detail = Detail::forces);

  /// Between the full and the empty levels of the last Hamiltonian that was applied, to these orbitals.
  [[nodiscard]] double gap(const Orbitals& psi);

 private:
  void set_potentials(const Field& density, Derivatives* derivatives);

  Method method_;
  Team& team_;
  std::unique_ptr<BandEngine> band_engine_;
  Mat3 change_;
  Cell cell_;
  PlaneWaves waves_;
  DensityBasis basis_;
  Grid grid_;
  std::vector<int> spins_, bands_;  ///< of each block
  std::vector<ProjectorSet> projectors_;
  std::unique_ptr<BandSpace> space_;
  std::vector<std::unique_ptr<DensityTerm>> terms_;
  std::vector<LocalPotential> potentials_;
  WorkClock clock_;
};

}  // namespace druse
