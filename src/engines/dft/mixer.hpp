#pragma once

#include <deque>

#include "engines/dft/density_basis.hpp"

namespace druse {

/// Pulay's mixing of densities, preconditioned by a model of the screening.
class Mixer {
 public:
  static constexpr int remembered_steps = 12;

  struct Settings {
    double share;                ///< of the residual, at short wavelengths
    double screening;            ///< Thomas-Fermi wave number
    double dielectric_constant;  ///< long waves are damped by no more than this
  };

  explicit Mixer(const DensityBasis& basis, int spins);

  /// The Hartree energy of a residual; with spin, plus a like measure of its magnetisation. This is the quantity that
  /// pw.x calls the estimated SCF accuracy.
  [[nodiscard]] double error_of(const Field& residual) const;

  /// The next input density, from this one and what it gave.
  [[nodiscard]] Field next(const Field& input, const Field& output, const Settings& settings);

  /// The map from input to output has changed a little, so the next step is not compared with the last.
  void break_off() { last_ = {}; }
  void forget();

 private:
  /// As charge and magnetisation.
  struct Step {
    Field input, residual;
  };

  [[nodiscard]] double product(const Field& a, const Field& b) const;

  const DensityBasis& basis_;
  Eigen::ArrayXXd metric_;
  Step last_;
  std::deque<Step> changes_;
  Eigen::MatrixXd products_;
};

}  // namespace druse
