#include "motion/phonons/dynamical_matrix.hpp"

#include <algorithm>
#include <array>
#include <complex>
#include <map>
#include <numbers>

#include "base/matrices.hpp"
#include "base/units.hpp"
#include "crystal/lattice.hpp"

namespace druse::phonons {
namespace {

constexpr double same_distance = 1e-5;        // Å
constexpr double vanishing_constant = 1e-11;  // eV/Å², which only rounding leaves
constexpr double negligible_tail = 1e-6;      // of the largest constant

/// From ω², in eV/Å²/u.
double frequency_of(double eigenvalue) {
  return std::copysign(std::sqrt(std::abs(eigenvalue) / units::dalton), eigenvalue) * units::ps /
         (2 * std::numbers::pi);
}

/// The images of a vector that lie in or on the Wigner-Seitz cell of a reduced lattice.
std::vector<Vec3> shortest_images(const Vec3& vector, const Mat3& reduced) {
  const Vec3 near = reduced * centred(reduced.inverse() * vector);
  std::array<Vec3, 27> images;
  double least = near.norm();
  for (int n = 0; n < 27; ++n) {
    images[n] = near + reduced * IntVec3(n / 9 - 1, n / 3 % 3 - 1, n % 3 - 1).cast<double>();
    least = std::min(least, images[n].norm());
  }
  std::vector<Vec3> shortest;
  for (const Vec3& image : images) {
    if (image.norm() < least + same_distance) shortest.push_back(image);
  }
  return shortest;
}

}  // namespace

DynamicalMatrix::DynamicalMatrix(const Supercell& supercell, const ForceConstants& constants,
                                 std::vector<double> masses)
    : masses_(std::move(masses)) {
  const Structure& cell = supercell.crystal().cell;
  const Mat3 to_fractional = cell.lattice.inverse();
  const Mat3 reduced = supercell.lattice() * reducing_change(supercell.lattice());
  const double tail_start = 0.45 * supercell.width();
  double largest = 0;
  double largest_in_tail = 0;
  std::map<std::array<int, 3>, int> known_translations;
  for (int a = 0; a < cell.size(); ++a) {
    for (int j = 0; j < supercell.at_home(a + 1); ++j) {
      const double size = constants(a, j).norm();
      if (size < vanishing_constant) continue;
      const int b = supercell.original_of(j);
      const auto images = shortest_images(cell.lattice * (supercell.position(j) - cell.fractional[a]), reduced);
      largest = std::max(largest, size);
      if (images[0].norm() > tail_start) largest_in_tail = std::max(largest_in_tail, size);
      const double weight = 1 / (static_cast<double>(images.size()) * std::sqrt(masses_[a] * masses_[b]));
      for (const Vec3& image : images) {
        const IntVec3 t = (to_fractional * image + cell.fractional[a] - cell.fractional[b]).array().round().cast<int>();
        const auto [entry, is_new] = known_translations.try_emplace({t.x(), t.y(), t.z()}, translations_.size());
        if (is_new) translations_.emplace_back(t.cast<double>());
        terms_.push_back({a, b, entry->second, weight * constants(a, j)});
      }
    }
  }
  is_exact_everywhere_ = largest_in_tail < negligible_tail * largest;
}

Eigen::MatrixXcd DynamicalMatrix::lower_triangle(const Vec3& q) const {
  std::vector<std::complex<double>> phases(translations_.size());
  std::ranges::transform(translations_, phases.begin(),
                         [&](const Vec3& t) { return std::polar(1.0, 2 * std::numbers::pi * q.dot(t)); });
  Eigen::MatrixXcd matrix = Eigen::MatrixXcd::Zero(3 * std::ssize(masses_), 3 * std::ssize(masses_));
  for (const auto& [a, b, translation, block] : terms_) matrix.block<3, 3>(3 * a, 3 * b) += phases[translation] * block;
  return matrix;
}

Eigen::VectorXd DynamicalMatrix::frequencies(const Vec3& q) const {
  Eigen::MatrixXcd matrix = lower_triangle(q);
  return diagonalise_hermitian(matrix, false).unaryExpr(&frequency_of);
}

DynamicalMatrix::Modes DynamicalMatrix::modes(const Vec3& q) const {
  Modes found{.motions = lower_triangle(q)};
  found.frequencies = diagonalise_hermitian(found.motions, true).unaryExpr(&frequency_of);
  for (int row = 0; row < found.motions.rows(); ++row) found.motions.row(row) /= std::sqrt(masses_[row / 3]);
  return found;
}

}  // namespace druse::phonons
