#pragma once

#include "engines/dft/davidson.hpp"
#include "engines/dft/k_points.hpp"
#include "engines/dft/terms/terms.hpp"

namespace druse {

/// What the parts of a calculation work with.
struct Workbench {
  const Method& method;
  const BandEngine& band_engine;
  Team& team;
  WorkClock& clock;
};

/// The least error in the energy of a band that single precision reaches.
inline constexpr double single_precision_floor = 1e-12;

inline constexpr double highest_density = 256;

struct KPoint {
  PlaneWaves waves;
  std::vector<Bands> spins;
  std::shared_ptr<const BandSpace> space;  ///< if it is kept between uses
};

inline bool needs_full_precision(double tolerance, const Cell& cell) {
  return tolerance < 1.5 * single_precision_floor * cell.electrons;
}

/// Without smearing, each spin has a fixed number of electrons, from the starting moments.
int fixed_bands(const Cell& cell, const Method& method, int spin);

/// How many bands a spin starts with, before rounding up.
int bands_to_start_with(const Cell& cell, const Method& method, int spin);

/// The orbitals of all k-points and spins. Threads share out the k-points, and then the work within one.
class Electrons {
 public:
  /// Orbitals are taken from `earlier` where it has the same k-point, and otherwise from those of free atoms.
  Electrons(const Cell& cell, std::span<const KMesh::Point> mesh, std::span<const std::unique_ptr<KPoint>> earlier,
            const Workbench& bench);

  [[nodiscard]] Precision precision() const { return precision_; }
  void use_full_precision();

  /// Solves for the bands, to within about `tolerance` in their summed energy. False if that broke down.
  [[nodiscard]] bool solve(std::span<const LocalPotential> potentials, double tolerance);

  /// Sets the occupations. Where the highest band is not empty, it adds bands for the next solve, and returns false.
  [[nodiscard]] bool occupy();

  [[nodiscard]] const Filling& filling() const { return filling_; }
  [[nodiscard]] double band_error() const;

  /// Between full and empty bands on the mesh: 0 in a metal, and infinite where no band is empty.
  [[nodiscard]] double gap() const;

  /// Between the points of the mesh, whatever the smearing: 0 if a band crosses the Fermi level.
  [[nodiscard]] double band_gap() const;
  [[nodiscard]] int most_bands() const;

  [[nodiscard]] Field density(const FourierGrid& grid) const;

  /// Adds the terms of the orbitals, which are first made orthonormal in the given precision. Returns their density.
  Field finish(const FourierGrid& grid, Precision precision, Derivatives& derivatives);

  [[nodiscard]] std::vector<std::unique_ptr<KPoint>> take_points() { return std::move(points_); }

 private:
  [[nodiscard]] double gap_between_edges() const;
  [[nodiscard]] std::shared_ptr<const BandSpace> space_of(KPoint& point) const;
  [[nodiscard]] BlockPtr guess(const KPoint& point, const BandSpace& space, const Bands& bands, int spare) const;
  [[nodiscard]] Eigen::VectorXd tolerances_of(const Bands& bands, double each) const;
  void for_each_point(const std::function<void(KPoint&)>& work) const;
  [[nodiscard]] Field sum_of_densities(
      const FourierGrid& grid,
      const std::function<void(KPoint&, std::span<const std::unique_ptr<DensitySum>>)>& add) const;

  const Cell& cell_;
  Workbench bench_;
  Precision precision_;
  bool keeps_spaces_ = true;
  std::vector<std::unique_ptr<KPoint>> points_;
  Filling filling_;
};

}  // namespace druse
