// spglib does this too, but takes milliseconds, which is longer than a relaxation on a force field.
#include "crystal/symmetry_finder.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/error.hpp"
#include "crystal/group_signature.hpp"
#include "crystal/lattice.hpp"
#include "crystal/site_index.hpp"

namespace druse {
namespace {

/// Tries operations on a structure.
class Matcher {
 public:
  Matcher(const Structure& structure, double tolerance)
      : structure_(structure), sites_(structure.lattice, tolerance, structure.size()), image_(structure.size()) {
    for (const Vec3& position : structure.fractional) sites_.add(position);
    const auto counts = structure.composition().counts;
    const Element rarest = std::ranges::min_element(counts, {}, [](const auto& count) { return count.second; })->first;
    for (int atom = 0; atom < structure.size(); ++atom) {
      if (structure.elements[atom] == rarest) anchors_.push_back(atom);
    }
  }

  /// An operation with this rotation, other than the identity. It must take the first anchor to another one.
  std::optional<Operation> complete(const IntMat3& rotation) {
    const Mat3 turn = rotation.cast<double>();
    const Mat3 turn_back = turn.inverse();
    const Vec3 turned = turn * structure_.fractional[anchors_[0]];
    for (std::size_t i = rotation.isIdentity() ? 1 : 0; i < anchors_.size(); ++i) {
      const Vec3 translation = structure_.fractional[anchors_[i]] - turned;
      // In a nearly perfect crystal, the atoms that spoiled earlier tries are the ones to try first: those that are
      // out of place, and the one that would land on the last gap.
      const int suspect = gap_ ? sites_.find(turn_back * (*gap_ - translation)) : -1;
      const auto fails = [&](int atom) { return !maps(atom, turn, translation); };
      if ((suspect >= 0 && fails(suspect)) || std::ranges::any_of(outliers_, fails)) continue;
      total_miss_.setZero();
      int atom = structure_.size() - 1;
      while (atom >= 0 && maps(atom, turn, translation)) --atom;
      if (atom < 0) return Operation{rotation, translation + total_miss_ / structure_.size()};
      if (structure_.size() - atom < 8) continue;
      gap_ = turn * structure_.fractional[atom] + translation;
      outliers_.push_back(atom);
    }
    return std::nullopt;
  }

  /// Where the last operation found takes an atom.
  [[nodiscard]] int image(int atom) const { return image_[atom]; }

 private:
  bool maps(int atom, const Mat3& turn, const Vec3& translation) {
    const Vec3 moved = turn * structure_.fractional[atom] + translation;
    const int image = image_[atom] = sites_.find(moved);
    if (image < 0 || structure_.elements[image] != structure_.elements[atom]) return false;
    total_miss_ += centred(structure_.fractional[image] - moved);
    return true;
  }

  const Structure& structure_;
  SiteIndex sites_;
  std::vector<int> anchors_;
  std::vector<int> image_;
  std::optional<Vec3> gap_;
  std::vector<int> outliers_;
  Vec3 total_miss_;
};

/// The lattice with one more point, at step / count of the cell, as fractional columns. By Euclid's algorithm on the
/// four generators, which leaves the last one zero.
Mat3 lattice_with_point(const IntVec3& step, int count) {
  Eigen::Matrix<std::int64_t, 3, 4> generators;
  generators << (count * IntMat3::Identity()).cast<std::int64_t>(), step.cast<std::int64_t>();
  for (int row = 0; row < 3; ++row) {
    while (generators(row, 3) != 0) {
      generators.col(row) -= generators(row, row) / generators(row, 3) * generators.col(3);
      generators.col(row).swap(generators.col(3));
    }
    for (int later = row + 1; later < 3; ++later) {
      generators(later, row) %= count;
      generators(later, 3) %= count;
    }
  }
  return generators.leftCols<3>().cast<double>() / count;
}

/// Divides the cell by a pure translation, if it has one. Each cycle of atoms becomes one atom, at their mean.
bool fold(Structure& structure, double tolerance) {
  if (structure.composition().formula_units() == 1) return false;
  Matcher matcher(structure, tolerance);
  const auto translation = matcher.complete(IntMat3::Identity());
  if (!translation) return false;
  int count = 1;
  for (int atom = matcher.image(0); atom != 0 && count <= structure.size(); atom = matcher.image(atom)) ++count;
  const IntVec3 step = (count * centred(translation->translation)).array().round().cast<int>();
  const Mat3 smaller = lattice_with_point(step, count);
  if (count == 1 || std::abs(std::abs(smaller.determinant()) * count - 1) > 1e-6) return false;

  const Mat3 to_smaller = smaller.inverse();
  Structure folded;
  folded.lattice = structure.lattice * smaller;
  std::vector<bool> is_done(structure.size());
  for (int first = 0; first < structure.size(); ++first) {
    Vec3 offset = Vec3::Zero();
    int length = 0;
    for (int atom = first; !is_done[atom]; atom = matcher.image(atom), ++length) {
      is_done[atom] = true;
      offset +=
          centred(structure.fractional[atom] - structure.fractional[first] - length * step.cast<double>() / count);
    }
    if (length == 0) continue;
    if (length != count) return false;
    folded.add(structure.elements[first], to_smaller * (structure.fractional[first] + offset / count));
  }
  structure = in_reduced_cell(folded);
  return true;
}

/// The rotations of a reduced lattice, the identity first. They take each axis to a sum of at most one of each.
std::vector<IntMat3> lattice_rotations(const Mat3& lattice, double tolerance) {
  const auto length = [&](const IntVec3& v) { return (lattice * v.cast<double>()).norm(); };
  const IntMat3 axes = IntMat3::Identity();
  std::array<std::vector<IntVec3>, 3> images;
  for (int n = 0; n < 27; ++n) {
    const IntVec3 v(n / 9 - 1, n / 3 % 3 - 1, n % 3 - 1);
    const double own = length(v);
    for (int axis = 0; axis < 3; ++axis) {
      if (std::abs(own - lattice.col(axis).norm()) < tolerance) images[axis].push_back(v);
    }
  }
  const auto keeps_angle = [&](const IntVec3& u, int i, const IntVec3& v, int j) {
    const Vec3 a = lattice.col(i);
    const Vec3 b = lattice.col(j);
    return std::abs((lattice * u.cast<double>()).dot(lattice * v.cast<double>()) - a.dot(b)) <
           tolerance * (a.norm() + b.norm()) / 2;
  };
  std::vector<IntMat3> rotations = {axes};
  for (const IntVec3& a : images[0]) {
    for (const IntVec3& b : images[1]) {
      if (!keeps_angle(a, 0, b, 1)) continue;
      for (const IntVec3& c : images[2]) {
        IntMat3 rotation;
        rotation << a, b, c;
        if (rotation != axes && std::abs(rotation.determinant()) == 1 && keeps_angle(a, 0, c, 2) &&
            keeps_angle(b, 1, c, 2)) {
          rotations.push_back(rotation);
        }
      }
    }
  }
  return rotations;
}

bool is_closed(const std::vector<Operation>& operations, const Mat3& lattice, double tolerance) {
  const auto code_of = [](const IntMat3& rotation) {
    std::int64_t code = 0;
    for (const int entry : rotation.reshaped()) code = 16 * code + entry;
    return code;
  };
  std::vector<std::int64_t> codes(operations.size());
  std::ranges::transform(operations, codes.begin(), code_of, &Operation::rotation);
  for (const Operation& a : operations) {
    for (const Operation& b : operations) {
      const Operation product = a * b;
      const auto found = std::ranges::find(codes, code_of(product.rotation));
      if (found == codes.end()) return false;
      if ((lattice * centred(product.translation - operations[found - codes.begin()].translation)).norm() > tolerance)
        return false;
    }
  }
  return true;
}

}  // namespace

Structure primitive_cell(const Structure& structure, double tolerance) {
  if (!structure.is_finite() || !(structure.volume() > 0)) fail("no space group: the structure is not a valid crystal");
  Structure cell = in_reduced_cell(structure);
  while (fold(cell, tolerance)) {
  }
  return cell;
}

FoundSymmetry::FoundSymmetry(const Structure& structure, double tolerance)
    : given_lattice_(structure.lattice), tolerance_(tolerance), primitive_(primitive_cell(structure, tolerance)) {
  // At the edge of the tolerance the operations found need not form a group; a tighter one then settles it.
  for (double within = tolerance; space_group_ == 0; within *= 0.7) {
    Matcher matcher(primitive_, within);
    operations_.assign(1, {});
    for (const IntMat3& rotation : lattice_rotations(primitive_.lattice, within)) {
      if (rotation.isIdentity() || within < 1e-3 * tolerance) continue;
      if (const auto operation = matcher.complete(rotation)) operations_.push_back(*operation);
    }
    if (is_closed(operations_, primitive_.lattice, 6 * within))
      space_group_ = identify_group(operations_, primitive_.lattice);
  }
}

std::vector<Operation> FoundSymmetry::operations() const {
  const IntMat3 multiple = rounded(primitive_.lattice.inverse() * given_lattice_);
  const Mat3 to_given = multiple.cast<double>().inverse();
  const auto translations = lattice_points_in(multiple);
  std::vector<Operation> all;
  for (const Operation& operation : operations_) {
    const Mat3 rotation = to_given * (operation.rotation * multiple).cast<double>();
    if ((rotation - rounded(rotation).cast<double>()).cwiseAbs().maxCoeff() > 1e-7)
      continue;  // the given lattice lacks it
    for (const Vec3& translation : translations)
      all.push_back({rounded(rotation), to_given * operation.translation + translation});
  }
  return all;
}

}  // namespace druse
