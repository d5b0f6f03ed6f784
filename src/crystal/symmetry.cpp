#include "crystal/symmetry.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/error.hpp"
#include "crystal/site_index.hpp"

namespace druse {

std::vector<Operation> generated_group(std::span<const Operation> generators, std::size_t most) {
  std::vector<Operation> group(1);
  for (std::size_t known = 0; known < group.size(); ++known) {
    for (const Operation& generator : generators) {
      Operation product = generator * group[known];
      product.translation = wrapped(product.translation);
      if (std::ranges::any_of(group, [&](const Operation& member) { return member.same_as(product); })) continue;
      if (group.size() == most || product.rotation.cwiseAbs().maxCoeff() > 1000) return {};
      group.push_back(product);
    }
  }
  return group;
}

Symmetry::Symmetry(int atoms)
    : operations_(1),
      rotations_(1, Mat3::Identity()),
      inverse_rotations_(rotations_),
      tensor_average_(Eigen::Matrix<double, 9, 9>::Identity()),
      orbit_of_atom_(atoms),
      operation_of_atom_(atoms, 0) {
  std::iota(orbit_of_atom_.begin(), orbit_of_atom_.end(), 0);
  for (int atom = 0; atom < atoms; ++atom) orbits_.push_back({atom, 1, Mat3::Identity()});
}

Symmetry::Symmetry(const Structure& structure, std::vector<Operation> group, double tolerance)
    : operations_(std::move(group)),
      tolerance_(tolerance),
      tensor_average_(Eigen::Matrix<double, 9, 9>::Zero()),
      orbit_of_atom_(structure.size(), -1),
      operation_of_atom_(structure.size(), 0) {
  const double share = 1.0 / static_cast<double>(operations_.size());
  for (const Operation& operation : operations_) {
    const Mat3& rotation = rotations_.emplace_back(operation.rotation.cast<double>());
    inverse_rotations_.emplace_back(rotation.inverse());
    for (int i = 0; i < 9; ++i)
      tensor_average_.block<3, 3>(3 * (i / 3), 3 * (i % 3)) += share * rotation(i / 3, i % 3) * rotation;
  }
  SiteIndex sites(structure.lattice, tolerance, structure.size());
  for (const Vec3& position : structure.fractional) sites.add(position);
  for (int atom = 0; atom < structure.size(); ++atom) {
    if (orbit_of_atom_[atom] < 0) add_orbit(structure, sites, atom);
  }
}

void Symmetry::add_orbit(const Structure& structure, const SiteIndex& sites, int representative) {
  const int index = static_cast<int>(orbits_.size());
  Orbit orbit{representative, 0, Mat3::Zero()};
  int site_order = 0;
  for (int op = 0; op < std::ssize(operations_); ++op) {
    const int image = sites.find(operations_[op](structure.fractional[representative]));
    if (image < 0 || structure.elements[image] != structure.elements[representative] ||
        (orbit_of_atom_[image] >= 0 && orbit_of_atom_[image] != index)) {
      fail("the structure does not have the symmetry that was given for it");
    }
    if (image == representative) {
      orbit.site_average += rotations_[op];
      ++site_order;
    }
    if (orbit_of_atom_[image] < 0) {
      orbit_of_atom_[image] = index;
      operation_of_atom_[image] = op;
      ++orbit.size;
    }
  }
  if (site_order * orbit.size != std::ssize(operations_)) fail("the symmetry operations do not form a space group");
  orbit.site_average /= site_order;
  orbits_.push_back(orbit);
}

void Symmetry::impose_on(Structure& structure) const {
  if (is_trivial()) return;
  // The mean of each atom's images under the whole group. Operations fitted to noisy atoms are themselves slightly
  // off, so this is done with the permutations that they induce, whose group is exact.
  SiteIndex sites(structure.lattice, tolerance_, structure.size());
  for (const Vec3& position : structure.fractional) sites.add(position);
  std::vector<Vec3> correction(structure.size(), Vec3::Zero());
  std::vector<std::pair<int, Vec3>> misses(structure.size());
  Mat3 metric = Mat3::Zero();
  const double share = 1.0 / static_cast<double>(operations_.size());
  for (int op = 0; op < std::ssize(operations_); ++op) {
    Vec3 mean_miss = Vec3::Zero();
    for (int atom = 0; atom < structure.size(); ++atom) {
      const Vec3 moved = operations_[op](structure.fractional[atom]);
      const int image = sites.find(moved);
      if (image < 0) fail("the structure does not have the symmetry that was given for it");
      misses[atom] = {image, centred(moved - structure.fractional[image])};
      mean_miss += misses[atom].second / structure.size();
    }
    for (const auto& [image, miss] : misses) correction[image] += share * (miss - mean_miss);
    const Mat3 turned = structure.lattice * rotations_[op];
    metric += share * turned.transpose() * turned;
  }
  for (int atom = 0; atom < structure.size(); ++atom) structure.fractional[atom] += correction[atom];

  // The pure strain that gives the averaged metric, so that the cell does not turn: Newton's square root.
  const Mat3 inverse = structure.lattice.inverse();
  const Mat3 stretch_squared = inverse.transpose() * metric * inverse;
  Mat3 stretch = Mat3::Identity();
  for (int step = 0; step < 5; ++step) stretch = (0.5 * (stretch + stretch.inverse() * stretch_squared)).eval();
  structure.lattice = stretch * structure.lattice;
}

void Symmetry::symmetrise(const Mat3& lattice, std::span<Vec3> vectors) const {
  if (is_trivial()) return;
  const Mat3 inverse = lattice.inverse();
  std::vector<Vec3> mean(orbits_.size(), Vec3::Zero());
  for (std::size_t atom = 0; atom < vectors.size(); ++atom) {
    mean[orbit_of_atom_[atom]] += inverse_rotations_[operation_of_atom_[atom]] * (inverse * vectors[atom]);
  }
  for (std::size_t i = 0; i < mean.size(); ++i) mean[i] = orbits_[i].site_average * (mean[i] / orbits_[i].size);
  for (std::size_t atom = 0; atom < vectors.size(); ++atom) {
    vectors[atom] = lattice * (rotations_[operation_of_atom_[atom]] * mean[orbit_of_atom_[atom]]);
  }
}

Mat3 Symmetry::symmetrised(const Mat3& lattice, const Mat3& tensor) const {
  if (is_trivial()) return tensor;
  const Mat3 inverse = lattice.inverse();
  const Mat3 fractional = inverse * tensor * inverse.transpose();
  Mat3 averaged;
  averaged.reshaped() = tensor_average_.lazyProduct(fractional.reshaped());
  return lattice * averaged * lattice.transpose();
}

SymmetricStructure without_symmetry(Structure structure) {
  const int atoms = structure.size();
  return {std::move(structure), Symmetry(atoms)};
}

SymmetricStructure made_symmetric(Structure structure, std::vector<Operation> group, double tolerance) {
  Symmetry symmetry(structure, std::move(group),
                    std::min(4 * tolerance, tolerance + 0.2));  // errors add up in products
  symmetry.impose_on(structure);
  return {std::move(structure), std::move(symmetry)};
}

}  // namespace druse
