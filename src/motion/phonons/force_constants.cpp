#include "motion/phonons/force_constants.hpp"

namespace druse::phonons {
namespace {

/// The least-squares solution of F_j = -Φ(a, j)^T u, over the displacements of the atom and their images.
std::vector<Mat3> fitted_row(const Supercell& supercell, int atom, std::span<const Displacement> displacements,
                             std::span<const std::vector<Vec3>> forces) {
  std::vector<Mat3> row(supercell.size(), Mat3::Zero());
  Mat3 moment = Mat3::Zero();
  for (const Operation& operation : supercell.operations()) {
    if (supercell.image_of(atom, operation) != atom) continue;
    const auto [rotation, images] = supercell.mapping(operation, atom);
    for (std::size_t i = 0; i < displacements.size(); ++i) {
      if (displacements[i].atom != atom) continue;
      const Vec3 u = rotation * displacements[i].vector;
      moment += u * u.transpose();
      for (int j = 0; j < supercell.size(); ++j) row[images[j]] -= u * (rotation * forces[i][j]).transpose();
    }
  }
  const Mat3 inverse = moment.inverse();
  for (Mat3& block : row) block = inverse * block;
  return row;
}

}  // namespace

ForceConstants::ForceConstants(const Supercell& supercell, std::span<const Displacement> displacements,
                               std::span<const std::vector<Vec3>> forces)
    : rows_(supercell.crystal().cell.size()) {
  for (int atom = 0; atom < std::ssize(rows_); ++atom) {
    if (!rows_[atom].empty()) continue;
    rows_[atom] = fitted_row(supercell, atom, displacements, forces);
    // Φ(Ra, Rj) = R Φ(a, j) R^T
    for (const Operation& operation : supercell.operations()) {
      std::vector<Mat3>& row = rows_[supercell.image_of(atom, operation)];
      if (!row.empty()) continue;
      const auto [rotation, images] = supercell.mapping(operation, atom);
      row.resize(supercell.size());
      for (int j = 0; j < supercell.size(); ++j) row[images[j]] = rotation * rows_[atom][j] * rotation.transpose();
    }
  }
  impose_exchange_symmetry(supercell);
  impose_sum_rule(supercell);
}

/// Φ(a, b + T) = Φ(b, a - T)^T
void ForceConstants::impose_exchange_symmetry(const Supercell& supercell) {
  for (int a = 0; a < std::ssize(rows_); ++a) {
    for (int j = supercell.at_home(a); j < supercell.size(); ++j) {
      const int opposite = supercell.atom_at(supercell.position(supercell.at_home(a)) - supercell.translation_of(j));
      Mat3& mirror = rows_[supercell.original_of(j)][opposite];
      const Mat3 mean = (rows_[a][j] + mirror.transpose()) / 2;
      rows_[a][j] = mean;
      mirror = mean.transpose();
    }
  }
}

/// Moving the whole crystal costs nothing. Projecting that motion out on both sides is the least change that says so.
void ForceConstants::impose_sum_rule(const Supercell& supercell) {
  std::vector<Mat3> means(rows_.size(), Mat3::Zero());
  Mat3 overall = Mat3::Zero();
  for (std::size_t a = 0; a < rows_.size(); ++a) {
    for (const Mat3& block : rows_[a]) means[a] += block / supercell.size();
    overall += means[a] / static_cast<double>(rows_.size());
  }
  for (std::size_t a = 0; a < rows_.size(); ++a) {
    for (int j = 0; j < supercell.size(); ++j)
      rows_[a][j] += overall - means[a] - means[supercell.original_of(j)].transpose();
  }
}

}  // namespace druse::phonons
