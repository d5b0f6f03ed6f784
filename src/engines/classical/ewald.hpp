#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "crystal/symmetry.hpp"
#include "engines/classical/force_sums.hpp"

namespace druse {

/// The reciprocal part of Ewald's sum, over a sphere of wave vectors:
///   E = (2 pi / V) sum_k exp(-k^2 / 4 alpha^2) / k^2 |S(k)|^2,  S(k) = sum_i q_i exp(i k.r_i).
class EwaldSum {
 public:
  /// Half of the sphere, as columns (h, k) that each run over -reach <= l <= reach, the longest first.
  struct Column {
    int h, k, reach;
  };

  template <class T>
  struct Scratch {
    AlignedVector<T> h, k;            ///< of each column
    AlignedVector<T> x, y, z;         ///< of each atom, fractional in the reduced cell
    AlignedVector<T> cos_lz, sin_lz;  ///< [l][atom]
    AlignedVector<T> column_phases;   ///< [atom][re, im][lane]
    AlignedVector<T> factors;         ///< [l][4][lane]
    AlignedVector<T> gradients;       ///< [centre][h, k, l][lane]
  };

  /// All that the kernel reads.
  struct Problem {
    Mat3 lattice;            ///< reduced
    Mat3 chosen_reciprocal;  ///< the reciprocal lattice on which the sphere was cut
    double largest_k;
    double alpha;
    std::vector<Column> columns;
    std::vector<Vec3> fractional;
    std::span<const double> charges;
    std::vector<std::pair<int, int>> centres;  ///< atoms whose forces are wanted, and their weights
  };

  /// Charges are in units that make q q / r an energy in eV.
  void add(const Structure& structure, const Symmetry* symmetry, std::span<const double> charges, double alpha,
           double largest_k, bool single_precision, ForceSums& sums);

  void reset() { problem_.largest_k = 0; }

 private:
  void choose_wave_vectors(const Mat3& lattice, double largest_k);

  Problem problem_{};
  Mat3 change_;
  Mat3 inverse_change_;
  Mat3 inverse_chosen_lattice_;
  std::tuple<Scratch<float>, Scratch<double>> scratch_;
};

}  // namespace druse
