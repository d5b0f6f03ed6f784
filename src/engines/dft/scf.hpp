#pragma once

#include <functional>
#include <string>

#include "engines/dft/electrons.hpp"
#include "engines/dft/field_symmetry.hpp"
#include "engines/dft/mixer.hpp"

namespace druse {

/// The self-consistent field of one structure.
class Scf {
 public:
  Scf(const DensityBasis& basis, std::span<const Operation> operations, Electrons& electrons, const Workbench& bench);

  /// Iterates from a density until the error is within the tolerance. `expected_error` is a guess at the first one.
  /// Where it stalls, it tries again with safer mixing. Returns why it failed, or nothing.
  [[nodiscard]] std::string converge(const Field& start, double expected_error, double tolerance,
                                     const std::function<void(int, double)>& on_iteration);

  /// The free energy of the orbitals as they stand, and its derivatives, not yet symmetrised.
  [[nodiscard]] Derivatives finish(Precision precision);

  [[nodiscard]] const Field& density() const { return density_; }
  [[nodiscard]] const IntVec3& grid_size() const { return exact_grid_.size(); }
  [[nodiscard]] int iterations() const { return iterations_; }
  [[nodiscard]] double error() const { return error_; }

 private:
  [[nodiscard]] const Grid& grid() const { return quick_grid_ ? *quick_grid_ : exact_grid_; }
  [[nodiscard]] Field potential_of(const Field& density, Derivatives* derivatives) const;
  [[nodiscard]] std::optional<Field> response(double band_tolerance);
  [[nodiscard]] Mixer::Settings mixing(int attempt) const;
  bool iterate(int attempt, double expected_error, double tolerance,
               const std::function<void(int, double)>& on_iteration);

  const DensityBasis& basis_;
  Electrons& electrons_;
  Workbench bench_;
  std::span<const Operation> operations_;
  FieldSymmetry symmetry_;
  Grid exact_grid_;
  std::optional<Grid> quick_grid_;
  std::vector<std::unique_ptr<DensityTerm>> terms_;
  Mixer mixer_;
  Field density_, potential_;
  bool has_enough_bands_ = true;
  int iterations_ = 0;
  double error_ = 0;
};

}  // namespace druse
