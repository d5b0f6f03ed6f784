#pragma once

#include <complex>
#include <span>
#include <vector>

#include "base/algebra.hpp"

namespace druse {

using Complex = std::complex<double>;

/// The plane waves exp(i q.r), q = k + G, with q^2 / 2 up to a cut-off. They are sorted by Miller index, with z
/// slowest and x fastest.
///
/// Where 2k is a lattice vector, as at Γ, functions can be taken real: c(-q) = c(q)*. Only the half from q = 0 on is
/// then listed.
struct PlaneWaves {
  Mat3 reciprocal;  ///< columns are the reciprocal lattice vectors, with their 2 pi
  Vec3 k;           ///< fractional
  bool is_real;
  std::vector<IntVec3> millers;

  PlaneWaves(const Mat3& lattice, const Vec3& k_point, double cutoff);

  [[nodiscard]] int size() const { return static_cast<int>(millers.size()); }
  [[nodiscard]] Vec3 vector(int wave) const { return reciprocal * (millers[wave].cast<double>() + k); }

  /// The Miller index of -q, for real functions.
  [[nodiscard]] IntVec3 opposite(const IntVec3& miller) const { return -miller - (2 * k).cast<int>(); }
  [[nodiscard]] bool starts_at_origin() const { return k.isZero(0); }

  /// How many waves of the whole sphere this one stands for.
  [[nodiscard]] double multiplicity(int wave) const { return is_real && (wave > 0 || !starts_at_origin()) ? 2 : 1; }

  /// The least and the greatest Miller indices of the whole sphere.
  [[nodiscard]] const std::pair<IntVec3, IntVec3>& bounds() const { return bounds_; }

  /// For each wave, its place among another set at the same k; -1 if it is not there.
  [[nodiscard]] std::vector<int> places_in(const PlaneWaves& other) const;

 private:
  std::pair<IntVec3, IntVec3> bounds_ = {IntVec3::Zero(), IntVec3::Zero()};
};

/// exp(i q.r) for one position, as a product of three tables.
class PhaseTable {
 public:
  PhaseTable(const std::pair<IntVec3, IntVec3>& bounds, const Vec3& k, const Vec3& fractional);

  /// Calls visit(wave, phase) for waves from `first` to before `end`.
  template <class Visit>
  void for_each(std::span<const IntVec3> millers, int first, int end, const Visit& visit) const {
    for (int wave = first; wave < end;) {
      const IntVec3& start = millers[wave];
      const Complex column = along_[1][start.y() - least_.y()] * along_[2][start.z() - least_.z()];
      const Complex* along_x = &along_[0][start.x() - least_.x()];
      for (; wave < end && millers[wave].y() == start.y() && millers[wave].z() == start.z(); ++wave)
        visit(wave, column * *along_x++);
    }
  }

 private:
  IntVec3 least_;
  std::array<std::vector<Complex>, 3> along_;
};

}  // namespace druse
