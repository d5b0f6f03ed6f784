#include "motion/phonons/supercell.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "crystal/lattice.hpp"

namespace druse::phonons {
namespace {

bool is_whole(const Mat3& matrix) { return (matrix - rounded(matrix).cast<double>()).isZero(1e-7); }

bool keeps_lattice(const Operation& operation, const Mat3& multiple) {
  return is_whole(multiple.inverse() * operation.rotation.cast<double>() * multiple);
}

double shortest_vector_of(const Mat3& lattice) { return NearestImage(lattice, 0).shortest_vector(); }

}  // namespace

void Supercell::check_size(const Crystal& crystal, double cells) {
  const double limit = std::min(most_atoms, std::floor(most_pairs / crystal.cell.size()));
  if (cells * crystal.cell.size() <= limit) return;
  fail(
      "the supercell would have {:.0f} atoms, and the limit is {:.0f} for a primitive cell of {}; ask for a smaller "
      "one",
      cells * crystal.cell.size(), limit, crystal.cell.size());
}

Supercell::Supercell(Crystal crystal, const IntMat3& multiple)
    : crystal_(std::move(crystal)),
      multiple_(multiple),
      inverse_multiple_(multiple.cast<double>().inverse()),
      translations_(lattice_points_in(multiple)),
      sites_(lattice(), 1e-3, size()) {
  for (Vec3& point : translations_) point = (multiple.cast<double>() * point).array().round();
  for (int atom = 0; atom < size(); ++atom) sites_.add(inverse_multiple_ * position(atom));
  for (const Operation& operation : crystal_.operations) {
    if (keeps_lattice(operation, multiple.cast<double>())) operations_.push_back(operation);
  }
}

double Supercell::width() const { return shortest_vector_of(lattice()); }

int Supercell::atom_at(const Vec3& position) const {
  const int atom = sites_.find(inverse_multiple_ * position);
  if (atom < 0) fail("the structure does not have the symmetry that was found for it");
  return atom;
}

int Supercell::representative_of(int primitive_atom) const {
  int first = primitive_atom;
  for (const Operation& operation : operations_) first = std::min(first, image_of(primitive_atom, operation));
  return first;
}

Mat3 Supercell::cartesian_rotation(const Operation& operation) const {
  return crystal_.cell.lattice * operation.rotation.cast<double>() * crystal_.cell.lattice.inverse();
}

Supercell::Mapping Supercell::mapping(const Operation& operation, int primitive_atom) const {
  const std::vector<Vec3>& home = crystal_.cell.fractional;
  const Vec3 back_home = home[image_of(primitive_atom, operation)] - operation(home[primitive_atom]);
  Mapping found{cartesian_rotation(operation), std::vector<int>(size())};
  for (int atom = 0; atom < size(); ++atom) found.images[atom] = atom_at(operation(position(atom)) + back_home);
  return found;
}

std::vector<Vec3> Supercell::commensurate_wave_vectors() const {
  const std::vector<Vec3> all = lattice_points_in(multiple_.transpose());
  SiteIndex taken(Mat3::Identity(), 1e-7, cells());
  std::vector<Vec3> distinct;
  for (const Vec3& q : all) {
    if (taken.find(q) >= 0) continue;
    distinct.push_back(centred(q));
    for (const Operation& operation : operations_) {
      const Vec3 image = operation.rotation.transpose().cast<double>() * q;
      if (taken.find(image) < 0) taken.add(image);
      if (taken.find(-image) < 0) taken.add(-image);
    }
  }
  return distinct;
}

IntMat3 multiple_across(const Crystal& crystal, double width, int ample_atoms) {
  const Mat3& lattice = crystal.cell.lattice;
  const auto cost_of = [&](const Mat3& multiple) {
    const double atoms = std::round(std::abs(multiple.determinant())) * crystal.cell.size();
    return std::pair(atoms > ample_atoms || !is_whole(multiple / 2), atoms);
  };
  Mat3 best = std::ceil(width / shortest_vector_of(lattice)) * Mat3::Identity();

  // Boxes on the conventional axes, with each kind of centring.
  const Mat3 conventional = crystal.conventional_axes.cast<double>();
  const IntVec3 least = (width / (lattice * conventional).colwise().norm().array()).ceil().cast<int>().transpose();
  const IntVec3 choices = least.array() + 3;
  for (const char* centring : {"P", "A", "C", "I", "F", "R"}) {
    const Mat3 centred_axes = GroupSetting{.short_symbol = centring}.primitive_axes();
    for (int n = 0; n < choices.prod(); ++n) {
      const IntVec3 box =
          least + IntVec3(n % choices.x(), n / choices.x() % choices.y(), n / choices.x() / choices.y());
      const Mat3 multiple = conventional * box.cast<double>().asDiagonal() * centred_axes;
      if (is_whole(multiple) && cost_of(multiple) < cost_of(best) && shortest_vector_of(lattice * multiple) >= width &&
          std::ranges::all_of(crystal.operations, [&](const Operation& op) { return keeps_lattice(op, multiple); }))
        best = multiple;
    }
  }
  return rounded(best * reducing_change(lattice * best));
}

}  // namespace druse::phonons
